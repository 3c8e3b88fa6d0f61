#include "connectors/mysql/collator.h"

#include <algorithm>
#include <array>

#include "connectors/mysql/values/encoding.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

// The collations that are tailored to no language. Others may equate I with J, or ccs with cscs.
constexpr auto kUntailored = std::to_array<std::string_view>(
    {"_general_", "_unicode_", "mb4_0900_", "_uca1400_a", "_uca1400_nopad_", "latin1_swedish_"});

// The general collations of these equate some ASCII characters, such as M and N.
constexpr auto kMuddledCharsets = std::to_array<std::string_view>({"geostd8_", "koi8u_", "macce_"});

class ServerCollator final : public Collator {
 public:
  ServerCollator(Link& link, const Column& column) : link_(link), codec_(column, link.charsets) {
    const TextRow row =
        link_
            .query(fmt::format("SELECT COLLATION({}), {}", codec_.literal(ValueView::text(" ")),
                               weight_sql(" ")))
            .at(0);
    collation_ = row.text(0);
    space_ = row.text(1);
  }

  bool is_binary() const { return collation_.ends_with("_bin"); }

  bool keeps_ascii_apart() const override {
    const auto has = [&](std::string_view part) {
      return collation_.find(part) != std::string::npos;
    };
    return std::ranges::any_of(kUntailored, has) && std::ranges::none_of(kMuddledCharsets, has);
  }

  std::vector<std::string> weigh(const std::vector<std::string>& texts) override {
    // Most collations ignore trailing spaces, and whatever weighs the same as one.
    const auto trimmed_weight_sql = [&](const std::string& text) {
      return weight_sql(text.substr(0, text.find_last_not_of(' ') + 1));
    };
    const TextRow row = link_.query("SELECT " + join_each(texts, ", ", trimmed_weight_sql)).at(0);
    std::vector<std::string> weights;
    for (std::size_t i = 0; i < texts.size(); ++i) {
      std::string& weight = weights.emplace_back(row.text(i));
      while (!space_.empty() && weight.ends_with(space_))
        weight.resize(weight.size() - space_.size());
    }
    return weights;
  }

 private:
  std::string weight_sql(std::string_view text) const {
    return fmt::format("HEX(WEIGHT_STRING({}))", codec_.literal(ValueView::text(text)));
  }

  Link& link_;
  ColumnCodec codec_;
  std::string collation_;
  std::string space_;
};

}  // namespace

std::unique_ptr<Collator> open_collator(Link& link, const Column& column) {
  if (Encoding::parse(column.encoding).form != Form::kText) return nullptr;
  auto collator = std::make_unique<ServerCollator>(link, column);
  return collator->is_binary() ? nullptr : std::move(collator);
}

}  // namespace millrace::mysql_source

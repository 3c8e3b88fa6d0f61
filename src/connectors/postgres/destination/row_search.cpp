#include "connectors/postgres/destination/row_search.h"

#include <algorithm>
#include <cstdlib>

#include "core/text.h"

namespace millrace::postgres::destination {
namespace {

constexpr std::size_t kFirstPageRows = 16;
constexpr std::size_t kPageRowsMax = 1024;
constexpr std::size_t kSmallPageBytes = std::size_t{1} << 20U;

bool is_storable(const ColumnEncoder& encoder, ValueView value) {
  std::string unused;
  return encoder.append_binary(unused, value);
}

std::string bound_sql(const ColumnEncoder& encoder, const Bound& bound) {
  const std::string name = quote(bound.column);
  std::vector<std::string> any;
  bool takes_null = bound.takes_null;
  for (const Value& value : bound.among) {
    takes_null |= value.view().is_null();
    any.push_back(fmt::format("{} = {}", name, encoder.constant(value.view())));
  }
  if (bound.among.empty()) {
    std::string& range = any.emplace_back(name + " IS NOT NULL");
    if (bound.from)
      range += fmt::format(" AND {} >= {}", name, encoder.constant(bound.from->view()));
    if (bound.to) range += fmt::format(" AND {} < {}", name, encoder.constant(bound.to->view()));
  }
  if (takes_null) any.push_back(name + " IS NULL");
  return '(' + join(any, " OR ") + ')';
}

// Appends a value, given as its column prints it, in the form in which it travels.
void append_unstored(RowBatch& rows, const ColumnEncoder& encoder, TypeKind kind,
                     std::string text) {
  if (encoder.wire() == Wire::kBytea) {
    std::string bytes;
    append_from_hex(bytes, std::string_view(text).substr(2));
    return rows.append(kind == TypeKind::kBinary ? ValueView::bytes(bytes)
                                                 : ValueView::text(bytes));
  }
  if (encoder.wire() == Wire::kBool) text = text == "true" ? "1" : "0";
  if (encoder.wire() == Wire::kTimestampTz && text.ends_with("+00")) text.resize(text.size() - 3);
  if (kind == TypeKind::kBoolean || kind == TypeKind::kInteger) {
    rows.append(
        ValueView::integer(parse_number<std::int64_t>(text.substr(0, text.find('.'))).value_or(0)));
  } else if (kind == TypeKind::kFloat || kind == TypeKind::kDouble) {
    const double real = std::strtod(text.c_str(), nullptr);
    rows.append(ValueView::real(kind == TypeKind::kFloat ? static_cast<float>(real) : real));
  } else {
    rows.append(ValueView::text(text));
  }
}

// The rows that match a pattern, a page at a time in the order of their keys.
class Search {
 public:
  Search(Session& session, const Parking& parking, const Store& store, RowView pattern)
      : session_(session),
        parking_(parking),
        store_(store),
        order_(store.columns(store.identity())) {
    for (const std::size_t column : store.all()) {
      if (!pattern[column].is_absent()) add_term(column, pattern[column]);
    }
  }

  bool can_match() const { return can_match_; }
  bool has_terms() const { return !terms_.empty(); }
  std::string index_name(const Site& site) const {
    return site.own_name(fmt::format("{}_{:08x}", store_.layout().oid,
                                     static_cast<std::uint32_t>(ValueView::text(numbers_).hash())));
  }
  std::string index_terms() const {
    std::vector<std::string> terms = terms_;
    terms.push_back(order_);
    return join(terms);
  }

  // Gives the place of the last row. Places are rows of SQL constants, and empty for no limit.
  std::string read(const std::string& after, const std::string& through, std::size_t count,
                   RowBatch& rows) {
    std::string sql = select();
    if (!after.empty()) sql += fmt::format(" AND ({}) > ({})", order_, after);
    if (!through.empty()) sql += fmt::format(" AND ({}) <= ({})", order_, through);
    const TextRows page =
        session_.query(fmt::format("{} ORDER BY {} LIMIT {}", sql, order_, count));
    for (const TextRow& row : page) {
      for (const std::size_t i : store_.all()) {
        if (row.is_null(i)) {
          rows.append({});
        } else {
          append_unstored(rows, store_.encoder(i), store_.table().schema.columns[i].type.kind,
                          row.text(i));
        }
      }
    }
    return page.empty() ? "" : place_of(page.back());
  }

  std::string last_place() {
    const std::string backwards = join_each(
        store_.identity(), ", ", [&](std::size_t i) { return store_.column(i) + " DESC"; });
    return place_of(session_.query_row(fmt::format("{} ORDER BY {} LIMIT 1", select(), backwards)));
  }

 private:
  void add_term(std::size_t column, ValueView value) {
    const ColumnEncoder& encoder = store_.encoder(column);
    // An index entry is limited in size.
    const auto folded = [&](const std::string& term) {
      return is_textual(encoder.wire()) ? fmt::format("left(lower(rtrim({})), 200)", term) : term;
    };
    can_match_ = can_match_ && is_storable(encoder, value);
    numbers_ += fmt::format("{},", encoder.stored().number);
    terms_.push_back(folded(store_.column(column)));
    condition_ += fmt::format(" AND {} {}", terms_.back(),
                              value.is_null() ? "IS NULL" : "= " + folded(encoder.constant(value)));
  }

  // The aliases keep ORDER BY from sorting by the text.
  std::string select() const {
    const auto as_text = [&](std::size_t i) {
      return fmt::format("{}::text AS _millrace_{}", store_.column(i), i);
    };
    return fmt::format("SELECT {} FROM {} t WHERE {}", join_each(store_.all(), ", ", as_text),
                       parking_.all_rows(store_), condition_);
  }

  std::string place_of(const TextRow& row) const {
    return join_each(store_.identity(), ", ", [&](std::size_t i) { return literal(row.text(i)); });
  }

  Session& session_;
  const Parking& parking_;
  const Store& store_;
  std::vector<std::string> terms_;
  std::string numbers_;
  std::string condition_ = "true";
  std::string order_;
  bool can_match_ = true;
};

}  // namespace

std::optional<std::string> condition_for(const Store& store, const std::vector<Bound>& bounds) {
  if (bounds.empty()) return std::nullopt;
  std::vector<std::string> terms;
  for (const Bound& bound : bounds) {
    const std::optional<std::size_t> index = store.table().schema.find_column(bound.column);
    if (!index) return std::nullopt;
    const Column& column = store.table().schema.columns[*index];
    const ColumnEncoder& encoder = store.encoder(*index);
    // As text, values are in another order, and one may have several spellings.
    const bool respelt =
        is_textual(encoder.wire()) && column.own_type.value_or(column.type).kind != TypeKind::kText;
    const bool unusable = std::ranges::any_of(bound.among, [&](const Value& value) {
      return !value.view().is_null() && !is_storable(encoder, value.view());
    });
    if (respelt || unusable || encoder.wire() == Wire::kOther || encoder.stored().loose_collation)
      return std::nullopt;
    terms.push_back(bound_sql(encoder, bound));
  }
  return join(terms, " AND ");
}

void find_matching_rows(Session& session, Site& site, const Parking& parking, const Store& store,
                        RowView pattern, const std::function<void(const RowBatch&)>& take) {
  Search search(session, parking, store, pattern);
  if (!search.can_match()) return;
  if (const std::string index = search.index_name(site);
      search.has_terms() && !store.layout().own_indexes.contains(index)) {
    session.query(fmt::format("CREATE INDEX IF NOT EXISTS {} ON {} ({})", quote(index),
                              sql_name(store.name()), search.index_terms()));
    site.layouts.forget(store.name());
  }
  RowBatch rows(store.all().size());
  std::string reached;
  std::string last;  // rows that `take` adds beyond it are not passed on
  for (std::size_t count = kFirstPageRows;; rows.clear()) {
    reached = search.read(reached, last, count, rows);
    const bool more = rows.size() == count;
    if (more && last.empty()) last = search.last_place();
    if (!rows.empty()) take(rows);
    if (!more) return;
    if (rows.memory_bytes() < kSmallPageBytes) count = std::min(count * 4, kPageRowsMax);
  }
}

}  // namespace millrace::postgres::destination

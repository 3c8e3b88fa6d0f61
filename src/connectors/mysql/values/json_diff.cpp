#include <algorithm>
#include <optional>
#include <vector>

#include "connectors/mysql/values/binary_json.h"
#include "connectors/mysql/values/logged_type.h"
#include "core/text.h"

namespace millrace::mysql_source {
namespace {

enum class DiffOperation : std::uint8_t { kReplace, kInsert, kRemove };

[[noreturn]] void bad_diff() { malformed_value("partial JSON"); }

// One step of a path such as $.a."b c"[2][last-1].
struct PathStep {
  std::optional<std::string> key;  // or else an array's cell
  std::size_t index = 0;
  bool from_end = false;
};

char read_path_escape(ByteReader& path) {
  const char mark = path.take(1).front();
  if (const std::size_t at = std::string_view("bfnrt").find(mark); at != std::string_view::npos) {
    return "\b\f\n\r\t"[at];
  }
  if (mark != 'u') return mark;
  // The server spells only control characters by number.
  std::string code;
  if (!append_from_hex(code, path.take(4)) || code.front() != 0) bad_diff();
  return code.back();
}

std::string read_path_key(ByteReader& path) {
  if (!path.rest().starts_with('"')) {
    return std::string(path.take(std::min(path.rest().find_first_of(".["), path.rest().size())));
  }
  path.take(1);
  std::string key;
  for (char c = path.take(1).front(); c != '"'; c = path.take(1).front()) {
    key += c == '\\' ? read_path_escape(path) : c;
  }
  return key;
}

PathStep read_path_step(ByteReader& path) {
  const std::uint8_t mark = path.byte();
  if (mark == '.') return {.key = read_path_key(path)};
  if (mark != '[') bad_diff();
  std::string_view cell = path.take(path.rest().find(']'));
  path.take(1);
  constexpr std::string_view kFromEnd = "last-";
  if (cell == "last") return {.key = std::nullopt, .from_end = true};
  const bool from_end = cell.starts_with(kFromEnd);
  if (from_end) cell.remove_prefix(kFromEnd.size());
  const std::optional<std::size_t> index = parse_number<std::size_t>(cell);
  if (!index) bad_diff();
  return {.key = std::nullopt, .index = *index, .from_end = from_end};
}

// A document that is taken apart only along the paths that change.
class EditedJson {
 public:
  explicit EditedJson(JsonValue value, std::string key = {})
      : value_(value), key_(std::move(key)) {}

  void apply(DiffOperation operation, ByteReader& path, JsonValue value, int depth) {
    if (depth > kMaxJsonDepth) bad_diff();
    if (path.empty()) {
      if (operation != DiffOperation::kReplace) bad_diff();
      *this = EditedJson(value, std::move(key_));
      return;
    }
    const PathStep step = read_path_step(path);
    if (!(step.key ? value_.is_object() : value_.is_array())) bad_diff();
    open();
    const auto [place, found] = step.key ? find_member(*step.key) : find_cell(step);
    if (path.empty() && operation == DiffOperation::kInsert) {
      if (found && step.key) bad_diff();
      children_.emplace(place, value, step.key.value_or(""));
    } else if (!found) {
      bad_diff();
    } else if (path.empty() && operation == DiffOperation::kRemove) {
      children_.erase(place);
    } else {
      place->apply(operation, path, value, depth + 1);
    }
  }

  void append_to(std::string& out) const {
    if (!opened_) return append_json(out, value_);
    const bool object = value_.is_object();
    out += object ? '{' : '[';
    for (const EditedJson& child : children_) {
      if (&child != children_.data()) out += ", ";
      if (object) {
        append_json_string(out, child.key_);
        out += ": ";
      }
      child.append_to(out);
    }
    out += object ? '}' : ']';
  }

 private:
  // Where a child is or would be, and whether it is there.
  using Place = std::pair<std::vector<EditedJson>::iterator, bool>;

  void open() {
    if (opened_) return;
    const JsonContainer container(value_);
    for (std::size_t index = 0; index < container.size(); ++index) {
      children_.emplace_back(container.value(index),
                             std::string(value_.is_object() ? container.key(index) : ""));
    }
    opened_ = true;
  }

  // Members are ordered by the length of their keys, and then by bytes.
  Place find_member(const std::string& key) {
    const auto place = std::ranges::find_if(children_, [&](const EditedJson& child) {
      return child.key_.size() == key.size() ? child.key_ >= key : child.key_.size() > key.size();
    });
    return {place, place != children_.end() && place->key_ == key};
  }

  Place find_cell(const PathStep& step) {
    if (step.index >= children_.size()) {
      return {step.from_end ? children_.begin() : children_.end(), false};
    }
    const auto index = static_cast<std::ptrdiff_t>(step.index);
    return {step.from_end ? children_.end() - 1 - index : children_.begin() + index, true};
  }

  JsonValue value_;
  std::string key_;  // in its parent, if that is an object
  bool opened_ = false;
  std::vector<EditedJson> children_;
};

}  // namespace

void append_patched_json(std::string& out, std::string_view document, std::string_view diffs) {
  EditedJson root(JsonValue::of_document(document));
  for (ByteReader reader(diffs); !reader.empty();) {
    const auto operation = static_cast<DiffOperation>(reader.byte());
    ByteReader path(reader.take(reader.packed_integer()));
    if (operation > DiffOperation::kRemove || path.byte() != '$') bad_diff();
    std::string_view value;
    if (operation != DiffOperation::kRemove) value = reader.take(reader.packed_integer());
    root.apply(operation, path, JsonValue::of_document(value), 0);
  }
  root.append_to(out);
}

}  // namespace millrace::mysql_source

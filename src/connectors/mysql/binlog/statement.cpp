#include "connectors/mysql/binlog/statement.h"

#include <utility>

namespace millrace::mysql_source {
namespace {

using Effect = StatementEffect::Kind;

class Outline {
 public:
  explicit Outline(const Query& query)
      : in_(query.text, query.sql_mode), database_(query.database) {}

  StatementEffect read() && {
    if (in_.accept({"SET", "STATEMENT"})) skip_past({"FOR"});
    if (in_.accept("TRUNCATE")) {
      in_.accept("TABLE");
      take_tables(Effect::kTruncate);
    } else if (in_.accept("ALTER")) {
      read_alter();
    } else if (in_.accept("CREATE")) {
      read_create();
    } else if (in_.accept("DROP")) {
      read_drop();
    } else if (in_.accept("RENAME")) {
      if (in_.accept_any({"TABLE", "TABLES"})) take_tables(Effect::kReplace);
      effect_.renames = true;
    } else if (in_.accept("REPAIR")) {
      skip_past({"TABLE", "TABLES"});
      take_tables(Effect::kReplace);
    } else if (in_.accept_any({"INSERT", "REPLACE", "UPDATE", "DELETE", "LOAD", "SELECT", "WITH",
                               "DO", "CALL"})) {
      read_write();
    }
    return std::move(effect_);
  }

 private:
  void skip_past(std::initializer_list<std::string_view> words) {
    while (!in_.at_end() && !in_.accept_any(words)) in_.skip();
  }

  void take_table() {
    in_.accept({"IF", "EXISTS"});
    if (auto name = in_.take_table(database_)) effect_.tables.push_back(std::move(*name));
    if (in_.accept("WAIT")) in_.take();
    in_.accept("NOWAIT");
  }

  void take_tables(Effect kind) {
    effect_.kind = kind;
    do {
      take_table();
    } while (in_.accept_any({",", "TO"}));
  }

  void read_alter() {
    in_.accept("ONLINE");
    // This drops the rows that a new unique index would refuse.
    const bool ignores = in_.accept("IGNORE");
    in_.accept("ONLINE");
    if (!in_.accept("TABLE")) return;
    effect_.kind = ignores ? Effect::kReplace : Effect::kAlter;
    take_table();
    effect_.clauses = in_;
    // RENAME TO t, EXCHANGE PARTITION p WITH TABLE t, CONVERT TABLE t TO PARTITION p and so on.
    while (!in_.at_end()) {
      if (in_.accept("TABLE") ||
          (in_.accept("RENAME") && !in_.accept_any({"COLUMN", "INDEX", "KEY"}))) {
        in_.accept_any({"TO", "AS", "="});
        take_table();
      } else {
        in_.skip();
      }
    }
  }

  // A plain CREATE TABLE changes no table that exists.
  void read_create() {
    const bool replaces = in_.accept({"OR", "REPLACE"});
    in_.accept_any({"UNIQUE", "FULLTEXT", "SPATIAL"});
    if (replaces) {
      read_drop();
    } else if (in_.accept("INDEX")) {
      skip_past({"ON"});
      take_tables(Effect::kIndex);
    }
  }

  void read_drop() {
    if (in_.accept_any({"TABLE", "TABLES"})) {
      take_tables(Effect::kReplace);
    } else if (in_.accept("INDEX")) {
      in_.accept({"IF", "EXISTS"});
      effect_.dropped_index = in_.peek().text;
      skip_past({"ON"});
      take_tables(Effect::kIndex);
    } else if (in_.accept_any({"DATABASE", "SCHEMA"})) {
      in_.accept({"IF", "EXISTS"});
      effect_ = {.kind = Effect::kReplace, .databases = {in_.take().text}};
    }
  }

  // Any database that it names, and its default one unless it writes one table of another.
  void read_write() {
    effect_.kind = Effect::kWrite;
    Tokens target = in_;
    while (target.accept_any({"LOW_PRIORITY", "HIGH_PRIORITY", "DELAYED", "IGNORE", "QUICK"})) {
    }
    if (target.accept("INTO")) {
      effect_.databases.push_back(
          target.take_table(database_).value_or(TableName{database_}).schema);
      return;
    }
    effect_.databases.push_back(database_);
    while (!in_.at_end()) {
      Token token = in_.take();
      if (token.is_name() && in_.peek().is(".")) effect_.databases.push_back(std::move(token.text));
    }
  }

  Tokens in_;
  const std::string& database_;
  StatementEffect effect_;
};

}  // namespace

StatementEffect effect_of(const Query& query) { return Outline(query).read(); }

}  // namespace millrace::mysql_source

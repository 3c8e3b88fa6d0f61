#include "connectors/mysql/alter_clauses.h"

#include "connectors/mysql/foreign_keys.h"

namespace millrace::mysql_source {
namespace {

class ClauseParser {
 public:
  ClauseParser(Tokens in, const TableName& table, bool folds_names)
      : in_(std::move(in)), table_(table), folds_names_(folds_names) {}

  AlterClauses parse() && {
    while (!in_.at_end() && !found_.rest) {
      if (in_.accept(",")) continue;
      const Tokens start = in_;
      if (!take_clause() && !take_option()) found_.rest = start;
    }
    return std::move(found_);
  }

 private:
  using Kind = ColumnClause::Kind;

  void skip_clause() { skip_until(in_, {",", "PARTITION", "REMOVE"}); }

  bool copy_again(std::string_view why) {
    found_.copy_again = why;
    skip_clause();
    return true;
  }

  // These words begin a clause that is not about a column, but may also name one.
  bool is_about_something_else() const {
    Tokens ahead = in_;
    return ahead.accept("PARTITION") || ahead.accept({"SYSTEM", "VERSIONING"}) ||
           ahead.accept({"PERIOD", "FOR"}) || ahead.accept({"PERIOD", "IF"});
  }

  bool take_clause() {
    if (in_.accept("ADD")) return take_add();
    if (in_.accept("DROP")) return take_drop();
    if (in_.accept("RENAME")) return take_rename();
    if (in_.accept({"CONVERT", "TO"})) return copy_again("its character set was converted");
    if (in_.peek().is("CHANGE") || in_.peek().is("MODIFY")) {
      const bool renames = in_.take().is("CHANGE");
      in_.accept("COLUMN");
      const bool conditional = in_.accept({"IF", "EXISTS"});
      std::string was = renames ? in_.take().text : in_.peek().text;
      found_.columns.push_back(
          {Kind::kChange, conditional, std::move(was), ColumnDefinition::take(in_)});
      return true;
    }
    // A default, or whether a column, an index or a check is in use.
    if (!in_.accept("ALTER")) return false;
    in_.accept("COLUMN");
    in_.accept({"IF", "EXISTS"});
    found_.altered_columns.push_back(in_.take().text);
    skip_clause();
    return true;
  }

  bool take_add() {
    if (is_about_something_else()) return false;
    std::string name;
    if (in_.accept("CONSTRAINT")) {
      in_.accept({"IF", "NOT", "EXISTS"});
      if (!Tokens(in_).accept_any({"PRIMARY", "UNIQUE", "FOREIGN", "CHECK"}))
        name = in_.take().text;
    }
    if (in_.accept("PRIMARY")) return copy_again("its key was altered");
    if (in_.accept({"FOREIGN", "KEY"})) {
      ForeignKey key = take_foreign_key(in_, std::move(name), table_, folds_names_);
      if (key.acts()) found_.foreign_keys.push_back(std::move(key));
    } else if (in_.accept("UNIQUE")) {
      skip_until(in_, {"("});
      std::vector<std::string>& words = found_.unique_indexes.emplace_back();
      for (Tokens ahead = in_; !ahead.at_end() && !ahead.peek().is(")");) {
        words.push_back(ahead.take().text);
      }
    } else if (!starts_index()) {
      return take_new_columns();
    }
    skip_clause();
    return true;
  }

  bool starts_index() const {
    return Tokens(in_).accept_any({"INDEX", "KEY", "FULLTEXT", "SPATIAL", "CHECK", "CONSTRAINT",
                                   "PRIMARY", "UNIQUE", "FOREIGN"});
  }

  bool take_new_columns() {
    in_.accept("COLUMN");
    const bool conditional = in_.accept({"IF", "NOT", "EXISTS"});
    const bool several = in_.accept("(");
    do {
      if (starts_index()) return false;
      found_.columns.push_back({Kind::kAdd, conditional, "", ColumnDefinition::take(in_)});
    } while (several && in_.accept(","));
    return !several || in_.accept(")");
  }

  bool take_drop() {
    if (is_about_something_else()) return false;
    if (in_.accept("PRIMARY")) return copy_again("its key was altered");
    const bool constraint = in_.accept("CONSTRAINT");
    const bool foreign = in_.accept({"FOREIGN", "KEY"});
    const bool index = in_.accept_any({"INDEX", "KEY"});
    const bool check = in_.accept("CHECK");
    in_.accept("COLUMN");
    const bool conditional = in_.accept({"IF", "EXISTS"});
    const std::string name = in_.take().text;
    if (constraint || foreign) found_.dropped_foreign_keys.push_back(name);
    if (constraint || index) found_.dropped_indexes.push_back(name);
    if (!constraint && !foreign && !index && !check) {
      found_.columns.push_back({Kind::kDrop, conditional, name});
    }
    in_.accept_any({"RESTRICT", "CASCADE"});
    return true;
  }

  bool take_rename() {
    const bool column = in_.accept("COLUMN");
    if (!column && !in_.accept_any({"INDEX", "KEY"})) {
      found_.renames_table = true;
      skip_clause();
      return true;
    }
    const bool conditional = in_.accept({"IF", "EXISTS"});
    const std::string was = in_.take().text;
    if (!in_.accept("TO")) return false;
    if (column) {
      found_.columns.push_back({Kind::kRename, conditional, was, {.name = in_.take().text}});
    } else {
      found_.renamed_indexes.emplace_back(was, in_.take().text);
    }
    return true;
  }

  bool take_option() {
    in_.accept("DEFAULT");
    if (take_text_rule(in_, found_.defaults) || in_.accept("FORCE") ||
        in_.accept({"ENABLE", "KEYS"}) || in_.accept({"DISABLE", "KEYS"})) {
      return true;
    }
    if (in_.accept("ENGINE")) {
      in_.accept("=");
      const Token engine{Token::Kind::kWord, in_.take().text};
      return engine.is("InnoDB") || engine.is("MyISAM") || engine.is("Aria") ||
             copy_again("its engine was changed");
    }
    if (!in_.accept_any({"ALGORITHM",
                         "LOCK",
                         "COMMENT",
                         "AUTO_INCREMENT",
                         "ROW_FORMAT",
                         "KEY_BLOCK_SIZE",
                         "AVG_ROW_LENGTH",
                         "MAX_ROWS",
                         "MIN_ROWS",
                         "PACK_KEYS",
                         "CHECKSUM",
                         "DELAY_KEY_WRITE",
                         "STATS_PERSISTENT",
                         "STATS_AUTO_RECALC",
                         "STATS_SAMPLE_PAGES",
                         "COMPRESSION",
                         "ENCRYPTION",
                         "ENCRYPTED",
                         "ENCRYPTION_KEY_ID",
                         "PAGE_COMPRESSED",
                         "PAGE_COMPRESSION_LEVEL",
                         "PAGE_CHECKSUM",
                         "TABLESPACE",
                         "AUTOEXTEND_SIZE",
                         "WITH"})) {
      return false;
    }
    in_.accept("=");
    return !in_.take().is("SYSTEM");
  }

  Tokens in_;
  const TableName& table_;
  bool folds_names_;
  AlterClauses found_;
};

}  // namespace

AlterClauses AlterClauses::parse(Tokens in, const TableName& table, bool folds_names) {
  return ClauseParser(std::move(in), table, folds_names).parse();
}

}  // namespace millrace::mysql_source

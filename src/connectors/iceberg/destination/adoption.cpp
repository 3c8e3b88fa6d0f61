#include "connectors/iceberg/destination/adoption.h"

#include "connectors/iceberg/destination/layout.h"
#include "connectors/iceberg/destination/reconciliation.h"
#include "connectors/iceberg/destination/sheet_rows.h"
#include "connectors/iceberg/manifests.h"
#include "connectors/lake/paths.h"
#include "core/text.h"

namespace millrace::iceberg::destination {
namespace {

template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(Reason::kDestinationConflict, format, std::forward<Args>(args)...);
}

void check_names(const TableName& name, const FollowedTable& table) {
  if (lake::is_plain_name(name.schema) && lake::is_plain_name(name.table)) return;
  refuse(
      R"({} cannot name an Iceberg table: it is part of a path, so it may not start with a dot or hold / \ ? # or %. Set table.{}.target_table.)",
      on_one_line(name.qualified()), table.schema.name.table);
}

void check_writable(const Table& found, const JobSpec& job) {
  const std::string name = found.home.name.qualified();
  if (const std::string owner = found.property(kOwnerProperty);
      !owner.empty() && owner != job.uid) {
    refuse(
        "job {} already writes the table {}. Drop that job; or, if it is gone, remove the table's "
        "property {}.",
        found.property(kOwnerNameProperty), name, kOwnerProperty);
  }
  if (found.format != 2)
    refuse("the table {} has format {}. Upgrade it to format 2, or drop it.", name, found.format);
  if (found.unpartitioned_spec() != found.document.value("default-spec-id", 0)) {
    refuse(
        "the table {} is partitioned, and Millrace writes only unpartitioned tables. Drop it, or "
        "choose another name.",
        name);
  }
}

// Whether the rows that are there stay.
bool keeps_rows(bool holds_rows, const TableName& name, const FollowedTable& table,
                ExistingTables existing) {
  if (!holds_rows || existing == ExistingTables::kReplace) return false;
  if (existing == ExistingTables::kRefuse) {
    refuse(
        R"(the table {} already holds rows. Set the target property "existing_tables" to replace or merge, or choose another name.)",
        name.qualified());
  }
  if (table.is_bag())
    refuse(
        R"(the table {} already holds rows, and its source has no key to merge them by. Set "existing_tables" to replace.)",
        name.qualified());
  return true;
}

void start_from(const Table& found, Target& target) {
  target.uuid = found.uuid;
  target.head = head_of(found);
  target.publications = publications_of(found);
  target.last_table_column_id = found.last_column_id;
  target.last_column_id = std::max(target.last_column_id, found.last_column_id);
}

// Its sheet has no id yet.
Target plan_target(Site& site, const FollowedTable& table, ExistingTables existing) {
  Target target{.name = site.name_of(table), .replaces_all = true};
  check_names(target.name, table);
  const LoadedTable found = site.load(target.name);
  if (found) {
    check_writable(*found, site.job());
    start_from(*found, target);
    target.rows.schema = found->schema();
  }
  // If it is ours, the staging file was lost, and only a new copy can tell what it should hold.
  if (!found || found->property(kOwnerProperty) == site.job().uid) {
    target.rows = lay_out(table.schema, site.job().definition, target);
    target.is_frozen = found != nullptr;
    return target;
  }
  target.rows = fit_into(found->schema(), table.schema, site.job().definition, target.name);
  const LiveFiles files(*found, read_manifest_list(*found, found->current(), site.patience()),
                        site.patience());
  target.replaces_all = !keeps_rows(!files.data.empty(), target.name, table, existing);
  target.is_indexed = target.replaces_all;
  return target;
}

// For one that the job let go of a moment ago, and whose last rows may not be published yet.
void take_back(Turn& turn, Target& target, const FollowedTable& table, ExistingTables existing) {
  if (target.table && target.table != table.id)
    refuse("this job already writes the table {}. Choose another name.", target.name.qualified());
  Sheet sheet =
      fit_into(target.rows.schema, table.schema, turn.site().job().definition, target.name);
  if (keeps_rows(!SheetRows(turn, target, target.rows).is_empty(), target.name, table, existing)) {
    const auto key_ids = [](const Sheet& of) {
      return join_each(of.key, ",", [&](std::size_t column) {
        return std::to_string(of.schema.fields[column].id);
      });
    };
    if (key_ids(sheet) != key_ids(target.rows))
      refuse("the table {} has another key than its source. Drop it.", target.name.qualified());
    sheet.id = target.rows.id;
    target.rows = std::move(sheet);
  } else {
    sheet.id = turn.new_id();
    replace_rows(turn, target, std::move(sheet));
  }
}

}  // namespace

std::string obstacle_to(Site& site, const FollowedTable& table, ExistingTables existing) {
  try {
    plan_target(site, table, existing);
    return "";
  } catch (const Error& error) {
    if (error.reason() != Reason::kDestinationConflict) throw;
    return error.what();
  }
}

Target& adopt(Turn& turn, const FollowedTable& table, ExistingTables existing) {
  Target* target = turn.find_target(turn.site().name_of(table));
  if (target != nullptr) {
    take_back(turn, *target, table, existing);
  } else {
    target = &turn.add_target(plan_target(turn.site(), table, existing));
    target->rows.id = turn.new_id();
    if (!target->is_indexed) reconcile(turn, *target, turn.site().load(target->name));
  }
  target->table = table.id;
  target->touch();
  target->is_urgent = true;
  return *target;
}

void accept_loss(Turn& turn, Target& target) {
  Site& site = turn.site();
  const LoadedTable found = site.load(target.name);
  if (why_lost(target, found.get(), site.job()).empty()) return;
  if (found) check_writable(*found, site.job());
  SheetRows(turn, target, target.rows).clear();
  Target anew{.name = target.name,
              .table = target.table,
              .rows = target.rows,
              .last_column_id = target.last_column_id,
              .is_dirty = !found,
              .is_urgent = !found};
  if (found) {
    // Its rows stay as they are until the swap. Of its fields, only those of our kinds can live on.
    start_from(*found, anew);
    anew.rows = {target.rows.id, {found->schema().fields}};
    std::erase_if(anew.rows.schema.fields, [](const Field& field) {
      return field.is_nested() || field.kind == Field::Kind::kOther;
    });
    anew.is_frozen = true;
  }
  target = std::move(anew);
}

void replace_rows(Turn& turn, Target& target, Sheet sheet) {
  SheetRows(turn, target, target.rows).clear();
  target.rows = std::move(sheet);
  target.replaces_all = true;
  target.is_frozen = false;
  target.touch();
}

void drop_sheet(Turn& turn, const Target& target, std::optional<Sheet>& sheet) {
  if (sheet) SheetRows(turn, target, *sheet).clear();
  sheet.reset();
}

}  // namespace millrace::iceberg::destination

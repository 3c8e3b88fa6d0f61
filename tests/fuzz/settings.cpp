#include <array>

#include "core/job_options.h"
#include "fuzz/targets.h"
#include "service/cli/config_file.h"

namespace millrace::fuzz {
namespace {

// A file of settings, a URL, and then keys and values in turn.
void parse_settings(std::string_view input) {
  const std::vector<std::string> pieces = pieces_of(input, 2);
  JobDefinition job{.source = {{"url", pieces[1]}}};
  for (std::size_t i = 3; i < pieces.size(); i += 2)
    list_for(pieces[i - 1], job)[pieces[i - 1]] = pieces[i];

  mask_url(pieces[1]);
  Findings findings;
  const JobOptions options = parse_job_options(job, {{"postgres"}, {"schema"}, "public"}, findings);
  const TableName table{"public", "orders"};
  if (options.selection.includes(table)) options.selection.target_name(table);
  options.selection.check_names({table}, findings);

  cli::parse_config(pieces[0], std::to_array<std::string_view>({"port", "data-dir"}));
  findings.refuse_on_problems();
}

}  // namespace

Target settings_target() {
  return {"settings",
          parse_settings,
          {input_of({"# c\nport = 1\nData_Dir = /a b\n",
                     "postgres://me:p%40w@[::1]:5/shop?sslmode=verify-ca&sslrootcert=ca"}),
           input_of({"", "jdbc:postgres://db/shop?user=me&ssl", "schema", "public, s*",
                     "include_tables", R"(orders, "s.t".*)", "table.orders.exclude_columns",
                     "a, b*", "target_name", "{schema}_{table}"}),
           input_of({"", "postgres://me@db/shop", "keyless_max_bytes", "2 MiB",
                     "snapshot_retention", "30d", "max_interval", "5", "offset", "latest"})}};
}

}  // namespace millrace::fuzz

#include <array>

#include "core/calendar.h"
#include "fuzz/targets.h"
#include "sql/date_formats.h"
#include "sql/decimal.h"
#include "sql/functions.h"
#include "support/failure.h"

namespace millrace::fuzz {
namespace {

// These answer NULL for what they cannot read.
constexpr std::string_view kTimesSql = R"sql(
    SELECT year(?1), hour(?1), microsecond(?1), quarter(?1), dayofyear(?1), weekday(?1),
           dayname(?1), monthname(?1), week(?1, length(?2) % 8), yearweek(?1), last_day(?1),
           unix_timestamp(?1), from_unixtime(?2), from_unixtime(?2 + 0), datediff(?1, ?2),
           timediff(?1, ?2), convert_tz(?1, ?2, ?2), date_add(?1, ?2, 'second'),
           date_sub(?1, ?2, 'quarter'), timestampdiff('month', ?1, ?2))sql";

void run_time_functions(std::string_view first, std::string_view second) {
  static sqlite::Connection connection = [] {
    sqlite::Connection made(":memory:", sqlite::Connection::Mode::kCreate);
    sql::define_date_functions(made);
    return made;
  }();
  static sqlite::Statement times = connection.prepare(kTimesSql);
  try {
    times.with(first, second).run();
  } catch (const Error& error) {
    harness::fail("{}", error.what());
  }
}

void parse_scalars(std::string_view input) {
  const std::vector<std::string> pieces = pieces_of(input, 2);
  const std::array arguments{ValueView::text(pieces[0]), ValueView::text(pieces[1])};

  calendar::Printer printer;
  const auto days = calendar::parse_date(pieces[0]);
  if (days && calendar::parse_date(printer.date(*days)) != days)
    harness::fail("{} is printed as {}", pieces[0], printer.date(*days));
  calendar::parse_moment(pieces[0]);

  auto sum = sql::Decimal::from(arguments[0]);
  if (const auto term = sql::Decimal::from(arguments[1]); sum && term) {
    sum->add(*term);
    sum->compare(*term);
    sum->to_string();
  }

  run_time_functions(pieces[0], pieces[1]);
  sql::date_format(arguments);
  sql::str_to_date(arguments);
}

}  // namespace

Target scalars_target() {
  return {
      "scalars",
      parse_scalars,
      {input_of({"2024-02-29 23:59:59.5", "%Y-%m-%d %T.%f"}),
       input_of({"9 Mar 24 7:05 PM", "%e %b %y %l:%i %p"}), input_of({"0044-03-15 BC", "1"}),
       input_of({"2024-01-31T00:00:00", "+05:30"}), input_of({"2024-12-30", "0001-01-01 10:00:00"}),
       input_of({"-838:59:59", "24:00:00.000001"}), input_of({"-12.50", "1e20"})}};
}

}  // namespace millrace::fuzz

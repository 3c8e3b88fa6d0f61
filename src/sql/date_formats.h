#pragma once

#include "sql/functions.h"

// Times to and from text, by MySQL's formats such as '%d %b %Y'. The format is the second argument.
namespace millrace::sql {

Value date_format(Arguments arguments);
Value str_to_date(Arguments arguments);

}  // namespace millrace::sql

#pragma once

#include "connectors/iceberg/destination/staging.h"

namespace millrace::iceberg::destination {

// An audit keeps the source's rows in a sheet of its own, which every write to the table reaches
// too, and compares the two at its end. For a bag that sheet is the shadow.
void begin_audit(Turn& turn, Target& target);
Verdict finish_audit(Turn& turn, Target& target, bool repair);
void abandon_audit(Turn& turn, Target& target);

}  // namespace millrace::iceberg::destination

#pragma once

#include <memory>

#include "platform/write_observer.h"
#include "stats/tally.h"

namespace millrace::stats {

// Gathers what each transaction does, and hands it to `tally` once it is committed.
std::unique_ptr<WriteObserver> make_recorder(std::shared_ptr<Tally> tally);

}  // namespace millrace::stats

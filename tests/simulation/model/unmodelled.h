#pragma once

#include <stdexcept>
#include <string>

namespace millrace::simulation {

// For the parts of an interface that nothing in the simulated world should lead to.
[[noreturn]] inline void throw_unmodelled(const std::string& things) {
  throw std::logic_error("the model has no " + things);
}

}  // namespace millrace::simulation

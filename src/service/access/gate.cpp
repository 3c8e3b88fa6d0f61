#include "service/access/gate.h"

#include <algorithm>
#include <utility>

#include "platform/clock.h"
#include "platform/log.h"
#include "service/access/passwords.h"

namespace millrace::access {
namespace {

using namespace std::chrono_literals;

// It doubles with each failure, and stays below the time that a client has to log in.
constexpr Duration kFirstDelay = 250ms;
constexpr int kDoublingsMax = 4;
constexpr Duration kForgottenAfter = 10min;
constexpr std::size_t kCountsMax = 4096;
constexpr std::size_t kCountedNameBytes = 64;

}  // namespace

Duration FailedLogins::delay(const std::string& who, Instant now) const {
  const auto found = counts_.find(who);
  if (found == counts_.end() || now - found->second.last >= kForgottenAfter) return {};
  return kFirstDelay * (1 << (found->second.failures - 1));
}

void FailedLogins::add(const std::string& who, Instant now) {
  std::erase_if(counts_,
                [&](const auto& entry) { return now - entry.second.last >= kForgottenAfter; });
  if (counts_.size() == kCountsMax && !counts_.contains(who)) {
    counts_.erase(std::ranges::min_element(counts_, {}, [](const auto& entry) {
      return std::pair(entry.second.failures, entry.second.last);
    }));
  }
  Count& count = counts_[who];
  count = {std::min(count.failures, kDoublingsMax) + 1, now};
}

Gate::Attempt::Attempt(Gate& gate, std::string_view user, std::string_view address,
                       const std::stop_token& stop)
    : gate_(gate),
      stop_(stop),
      user_(user),
      address_(address),
      who_(fmt::format("{} {}", address, user.substr(0, kCountedNameBytes))) {
  std::unique_lock lock(gate_.mutex_);
  const Duration delay = gate_.failures_.delay(who_, system_clock().now());
  lock.unlock();
  cut_short_ = delay > Duration() && !sleep_unless_stopped(delay, stop);
}

bool Gate::Attempt::accepts_proof(std::string_view proof, std::string_view challenge) {
  const auto entry = gate_.users_.find(user_);
  return entry && !entry->quick_digest.empty() &&
         settle(proves_digest(proof, challenge, entry->quick_digest));
}

bool Gate::Attempt::accepts_password(std::string_view password) {
  // Clients try with none before they ask their user for one. That is no guess.
  if (password.empty()) return gate_.users_.check_password(user_, password);
  if (settle(gate_.users_.check_password(user_, password, stop_))) return true;
  // People type their password in place of their name.
  log::warning("a login from {} as {} was refused", address_,
               gate_.users_.find(user_) ? user_ : "an unknown user");
  return false;
}

bool Gate::Attempt::settle(bool right) {
  const std::lock_guard lock(gate_.mutex_);
  if (right) {
    gate_.failures_.forget(who_);
  } else if (!std::exchange(counted_, true)) {
    gate_.failures_.add(who_, system_clock().now());
  }
  return right;
}

}  // namespace millrace::access

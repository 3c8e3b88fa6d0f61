#pragma once

#include <map>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>

#include "core/time.h"
#include "service/access/users.h"

namespace millrace::access {

// Counts the failed logins of each name from each address. It has no clock and no lock.
class FailedLogins {
 public:
  // How long the next try must wait.
  Duration delay(const std::string& who, Instant now) const;
  void add(const std::string& who, Instant now);
  void forget(const std::string& who) { counts_.erase(who); }

 private:
  struct Count {
    int failures = 0;
    Instant last;
  };
  std::map<std::string, Count> counts_;
};

// Checks the logins of both ports, and slows down guessing. Threads may share it.
class Gate {
 public:
  // One try at logging in.
  class Attempt {
   public:
    // Waits out the delay that earlier failures have earned, or until a stop. The wait comes first
    // and is the same for a right password, or a guesser could hang up as soon as it began.
    Attempt(Gate& gate, std::string_view user, std::string_view address,
            const std::stop_token& stop);

    // If so, the client must learn nothing about its password.
    bool was_cut_short() const { return cut_short_; }
    // For caching_sha2_password's quick way. If false, the password itself may still be right.
    bool accepts_proof(std::string_view proof, std::string_view challenge);
    bool accepts_password(std::string_view password);

   private:
    bool settle(bool right);

    Gate& gate_;
    std::stop_token stop_;
    std::string user_;
    std::string address_;
    std::string who_;
    bool cut_short_ = false;
    bool counted_ = false;
  };

  explicit Gate(Users& users) : users_(users) {}
  const Users& users() const { return users_; }

 private:
  Users& users_;
  std::mutex mutex_;
  FailedLogins failures_;
};

}  // namespace millrace::access

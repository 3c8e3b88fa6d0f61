#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "core/user.h"

namespace millrace::access {

// Makes changes durable, or throws.
struct UserStore {
  std::function<void(const User&)> define;
  std::function<void(const std::string& name)> drop;
};

// Who may log in. Threads may share it. A change is durable when its call returns.
class Users {
 public:
  struct Entry {
    User user;
    std::string quick_digest;  // empty until this process has seen the password
  };

  Users(const std::map<std::string, User>& stored, UserStore store);

  std::optional<Entry> find(std::string_view name) const;
  std::vector<User> list() const;
  bool root_has_password() const;

  // False, with nothing changed, if there is one of that name.
  bool create(const std::string& name, std::string_view password);
  // Only root may have an empty one.
  void set_password(const std::string& name, std::string_view password);
  void set_admin(const std::string& name, bool admin);
  void drop(const std::string& name, bool if_exists);

  // Whether it is the user's password. Slow unless that has been seen since the start, and
  // then false if `gone` is stopped before its turn comes.
  bool check_password(std::string_view name, std::string_view password,
                      const std::stop_token& gone = {});
  // For a service that other machines can reach: root can no longer give up its password.
  void require_root_password();

 private:
  // Throws kNotFound.
  Entry get(const std::string& name) const;
  void put(const Entry& entry);

  UserStore store_;
  // Held through a change, with its sync. Look-ups take only the other, and so never wait for it.
  std::mutex change_mutex_;
  bool root_needs_password_ = false;
  // Logins are hashed one at a time, so that a flood of guesses leaves the jobs all cores but one.
  std::mutex hashing_mutex_;
  mutable std::mutex mutex_;
  std::map<std::string, Entry, std::less<>> entries_;
};

}  // namespace millrace::access

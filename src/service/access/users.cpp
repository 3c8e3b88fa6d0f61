#include "service/access/users.h"

#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "platform/clock.h"
#include "platform/log.h"
#include "service/access/passwords.h"

namespace millrace::access {
namespace {

constexpr std::size_t kUserNameBytesMax = 64;
// Clients encrypt it in one RSA block.
constexpr std::size_t kPasswordBytesMax = 200;

// HTTP's basic authentication ends the name at a colon.
void check_user_name(std::string_view name) {
  if (name.empty() || name.size() > kUserNameBytesMax || !is_utf8(name) ||
      on_one_line(name) != name || name.find(':') != std::string_view::npos) {
    throw Error(Reason::kInvalid, "a user's name must be 1 to {} bytes of text, with no colon.",
                kUserNameBytesMax);
  }
}

void give_password(Users::Entry& entry, std::string_view password) {
  if (password.empty() || password.size() > kPasswordBytesMax ||
      password.find('\0') != std::string_view::npos) {
    throw Error(Reason::kInvalid, "a password must be 1 to {} bytes, with no NUL.",
                kPasswordBytesMax);
  }
  entry.user.password_hash = hash_password(password);
  entry.quick_digest = quick_digest(password);
}

void refuse_root(std::string_view name, std::string_view what) {
  if (name == kRootUser) throw Error(Reason::kInvalid, "root cannot {}.", what);
}

}  // namespace

Users::Users(const std::map<std::string, User>& stored, UserStore store)
    : store_(std::move(store)) {
  entries_[std::string(kRootUser)] = {{.name = std::string(kRootUser), .admin = true}};
  for (const auto& [name, user] : stored) entries_[name] = {user};
}

std::optional<Users::Entry> Users::find(std::string_view name) const {
  const std::lock_guard lock(mutex_);
  const auto found = entries_.find(name);
  return found == entries_.end() ? std::nullopt : std::optional(found->second);
}

Users::Entry Users::get(const std::string& name) const {
  if (auto entry = find(name)) return *std::move(entry);
  throw Error(Reason::kNotFound, "there is no user named {}. SHOW USERS lists them.", name);
}

std::vector<User> Users::list() const {
  const std::lock_guard lock(mutex_);
  std::vector<User> users;
  users.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) users.push_back(entry.user);
  return users;
}

bool Users::root_has_password() const { return !find(kRootUser)->user.password_hash.empty(); }

void Users::put(const Entry& entry) {
  store_.define(entry.user);
  const std::lock_guard lock(mutex_);
  entries_[entry.user.name] = entry;
}

bool Users::create(const std::string& name, std::string_view password) {
  check_user_name(name);
  const std::lock_guard lock(change_mutex_);
  if (find(name)) return false;
  Entry entry{{.name = name, .created = system_clock().calendar_time()}};
  give_password(entry, password);
  put(entry);
  log::info("user {} was created", name);
  return true;
}

void Users::set_password(const std::string& name, std::string_view password) {
  const std::lock_guard lock(change_mutex_);
  Entry entry{get(name).user};
  entry.user.password_hash.clear();
  if (name != kRootUser || !password.empty()) {
    give_password(entry, password);
  } else if (root_needs_password_) {
    refuse_root(name, "go without a password while --bind lets other machines connect");
  }
  put(entry);
  log::info("user {} has {} password", name, password.empty() ? "no" : "a new");
}

void Users::set_admin(const std::string& name, bool admin) {
  if (!admin) refuse_root(name, "lose the admin right");
  const std::lock_guard lock(change_mutex_);
  Entry entry = get(name);
  entry.user.admin = admin;
  put(entry);
  log::info("user {} is {} admin", name, admin ? "an" : "no");
}

void Users::drop(const std::string& name, bool if_exists) {
  refuse_root(name, "be dropped");
  const std::lock_guard change_lock(change_mutex_);
  if (if_exists && !find(name)) return;
  store_.drop(get(name).user.name);
  log::info("user {} was dropped", name);
  const std::lock_guard lock(mutex_);
  entries_.erase(name);
}

bool Users::check_password(std::string_view name, std::string_view password,
                           const std::stop_token& gone) {
  std::optional<Entry> entry = find(name);
  if (password.empty()) return entry && entry->user.password_hash.empty();
  const auto was_seen = [&] { return entry && matches_digest(password, entry->quick_digest); };
  if (was_seen()) return true;
  std::unique_lock turn(hashing_mutex_, std::try_to_lock);
  // Only in a queue, since a client that has closed its half may still await the answer.
  if (!turn) {
    turn.lock();
    if (gone.stop_requested()) return false;
  }
  // A pool's connections come all at once, and one hash does for all of them.
  entry = find(name);
  if (was_seen()) return true;
  const std::string hash = entry ? entry->user.password_hash : "";
  // Also for a name that is not known, so that the time does not give that away. The hash pads a
  // password with zeros, and so cannot tell those at its end.
  if (!matches_hash(password, hash) || password.ends_with('\0')) return false;
  const std::lock_guard lock(mutex_);
  const auto now = entries_.find(name);
  if (now == entries_.end() || now->second.user.password_hash != hash) return false;
  now->second.quick_digest = quick_digest(password);
  return true;
}

void Users::require_root_password() {
  const std::lock_guard lock(change_mutex_);
  root_needs_password_ = true;
}

}  // namespace millrace::access

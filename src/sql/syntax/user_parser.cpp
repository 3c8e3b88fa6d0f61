#include "sql/syntax/user_parser.h"

#include "core/error.h"

namespace millrace::sql {
namespace {

std::string name_or_string(TokenCursor& in, std::string_view what) {
  return in.peek().is_string() ? in.take().value() : in.name(what);
}

// To accept a host and ignore it would let in more than was meant.
std::string parse_user(TokenCursor& in) {
  std::string name = name_or_string(in, "a user name");
  if (in.accept_unlisted("@") && name_or_string(in, "'%'") != "%") {
    throw Error(Reason::kInvalid, "a user cannot be limited to a host. Write the name alone.");
  }
  return name;
}

// It ends the statement, and whatever follows could be the rest of a badly quoted password.
std::string parse_password(TokenCursor& in) {
  in.conceal(true);
  in.expect("IDENTIFIED");
  in.accept_unlisted("WITH caching_sha2_password");
  in.expect("BY");
  return in.string("a password in quotes");
}

}  // namespace

CreateUser parse_create_user(TokenCursor& in) {
  const bool if_not_exists = in.accept("IF NOT EXISTS");
  return {parse_user(in), parse_password(in), if_not_exists};
}

AlterUser parse_alter_user(TokenCursor& in) { return {parse_user(in), parse_password(in)}; }

DropUser parse_drop_user(TokenCursor& in) {
  const bool if_exists = in.accept("IF EXISTS");
  return {parse_user(in), if_exists};
}

SetAdmin parse_set_admin(TokenCursor& in, bool grant) {
  in.expect("ADMIN");
  in.expect(grant ? "TO" : "FROM");
  return {parse_user(in), grant};
}

}  // namespace millrace::sql

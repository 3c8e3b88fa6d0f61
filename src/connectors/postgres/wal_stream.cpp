#include "connectors/postgres/wal_stream.h"

#include <algorithm>

#include "connectors/postgres/slot.h"
#include "core/byte_reader.h"
#include "core/byte_writer.h"
#include "core/text.h"
#include "platform/clock.h"

namespace millrace::postgres {
namespace {

constexpr Duration kReportInterval = std::chrono::seconds(10);
constexpr Duration kKeepAliveIntervalMin = std::chrono::seconds(1);
constexpr Duration kAdvanceIntervalMin = std::chrono::seconds(2);
// While it skips through a large transaction, the server answers only at half its own time-out.
constexpr const char* kSenderSettingsSql =
    "SET wal_sender_timeout = '60s'; SET lock_timeout = 0; SET client_min_messages = warning";
constexpr Duration kSilenceMax = std::chrono::seconds(90);
constexpr std::size_t kMessagesPerLook = 64;  // at the clock
constexpr std::size_t kHandOverBytes = std::size_t{64} << 10U;
// So many bytes within this time, or from one gathering, are a flood.
constexpr std::size_t kFloodBytes = std::size_t{128} << 10U;
constexpr Duration kFloodTime = std::chrono::milliseconds(16);
// Long enough to fill the connection's window, before which the sender joins nothing.
constexpr Duration kGatheringTime = std::chrono::milliseconds(24);
constexpr std::size_t kDataHeaderBytes = 24;  // two positions and a time

std::string keep_alive_at(Lsn sent) {
  std::string message = "k";
  append_big_endian<std::uint64_t>(message, sent);
  append_big_endian<std::uint64_t>(message, 0);  // the server's clock
  return message + '\0';                         // it asks for no reply
}

}  // namespace

bool may_pick_standby(std::string_view setting, std::string_view name) {
  constexpr std::string_view kSeparators = " \t\r\n,()\"";
  while (!setting.empty()) {
    const std::string_view word = setting.substr(0, setting.find_first_of(kSeparators));
    if (word == "*" || equals_ignoring_case(word, name)) return true;
    setting.remove_prefix(std::min(setting.size(), word.size() + 1));
  }
  return false;
}

WalStream::WalStream(Link& link, Lsn start, LogDelivery delivery) : link_(link) {
  check_slot(link_, link_.server.position(start));
  // After a crash of ours, the server needs a moment to notice that its last reader is gone.
  await_free_slot(link_, /*evict=*/false);
  // Without a flush position, the first acknowledgement would close the stream and discard it.
  if (delivery == LogDelivery::kInBulk && !could_be_chosen_as_standby())
    backlog_ = Backlog::fetch(link_, start);
  open(start);
}

bool WalStream::could_be_chosen_as_standby() {
  return may_pick_standby(link_.query("SHOW synchronous_standby_names").at(0).text(0),
                          kApplicationName);
}

void WalStream::open(Lsn start) {
  withholds_flush_ = could_be_chosen_as_standby();
  connection_ = link_.replicating.take_for_good();
  connection_->query(
      fmt::format("{}; {}", kSenderSettingsSql, widen_search_path_sql(/*for_transaction=*/false)));
  connection_->start_copy(
      fmt::format("START_REPLICATION SLOT {} LOGICAL {} (proto_version '1', publication_names {})",
                  quote(link_.log.slot), format_lsn(backlog_ ? backlog_->end() : start),
                  literal(quote(link_.log.publication))));
  // Only now is the slot ours. Asked to start before it, the server would skip ahead in silence.
  check_slot(link_, link_.server.position(start));
  reported_at_ = system_clock().now();
  silent_since_.reset();
  messages_.start([this] { backlog_ ? receive_backlog() : receive(); }, [this] { waiter_.wake(); });
}

void WalStream::close() {
  messages_.stop();
  backlog_.reset();
  const int pid = connection_->backend_pid();
  connection_.reset();
  evict_from_slot(link_, pid);
}

void WalStream::restart(Lsn resume_at) {
  close();
  open(resume_at);
}

// Its messages are queued as if the stream had sent them, which meanwhile skips to where they end.
void WalStream::receive_backlog() {
  const std::string header(1 + kDataHeaderBytes, 'w');
  std::optional<std::string_view> data;
  while (messages_.collected_bytes() < kHandOverBytes && (data = backlog_->poll()))
    messages_.collect(header, *data);
  if (backlog_->is_exhausted()) {
    messages_.collect(keep_alive_at(backlog_->end()));
    backlog_.reset();
  }
  messages_.hand_over();
  if (backlog_ && !data && waiter_.wait_readable(backlog_->socket(), kReportInterval))
    has_heard_ = true;
}

void WalStream::receive() {
  std::unique_lock lock(connection_mutex_);
  std::optional<std::string_view> message;
  while (messages_.collected_bytes() < kHandOverBytes && (message = connection_->poll_message()))
    messages_.collect(*message);
  const int socket = connection_->socket();
  lock.unlock();
  recent_bytes_ += messages_.collected_bytes();
  messages_.hand_over();
  if (message) return;

  // The server sends each message by itself, and a packet for each costs it more than the decoding.
  // If a flood is left unread for a while, its kernel joins them.
  const Instant now = system_clock().now();
  const bool is_flood = recent_bytes_ >= kFloodBytes;
  if (is_flood || now - recent_since_ > kFloodTime) {
    recent_bytes_ = 0;
    recent_since_ = now;
  }
  if (is_flood) system_clock().sleep(kGatheringTime);
  if (waiter_.wait_readable(socket, kReportInterval)) has_heard_ = true;
}

std::optional<WalStream::Message> WalStream::read(Duration patience) {
  std::optional<std::string_view> bytes = messages_.read(Duration::zero());
  if (!bytes) {
    const Instant now = system_clock().now();
    if (has_heard_.exchange(false) || !silent_since_) silent_since_ = now;
    if (now - *silent_since_ > kSilenceMax) {
      link_.server.throw_query_error("", "the replication stream has gone silent");
    }
    if (now - reported_at_ >= kReportInterval) report(/*ask_for_reply=*/true);
    bytes = messages_.read(patience);
    link_.server.interrupter().check();
    if (!bytes) return std::nullopt;
  }
  silent_since_.reset();
  // The server's own request for an answer may be far behind in the queue.
  if (++messages_read_ % kMessagesPerLook == 0 &&
      system_clock().now() - reported_at_ >= kReportInterval)
    report(/*ask_for_reply=*/false);
  return parse(*bytes);
}

WalStream::Message WalStream::parse(std::string_view bytes) {
  ByteReader in(bytes);
  const auto type = static_cast<char>(in.byte());
  if (type == 'w') {
    in.take(kDataHeaderBytes);
    return {.data = in.rest()};
  }
  if (type != 'k') {
    throw Error(Reason::kBadLog, "the source sent a replication message of the unknown type {}.",
                static_cast<int>(type));
  }
  last_sent_ = in.big_endian(8);
  in.take(8);
  if (in.byte() != 0) report(/*ask_for_reply=*/false);
  return {.sent = last_sent_};
}

void WalStream::keep_alive() {
  silent_since_.reset();
  if (system_clock().now() - reported_at_ >= kKeepAliveIntervalMin) report(/*ask_for_reply=*/false);
}

void WalStream::acknowledge(Lsn stored, Lsn resume_at) {
  if (stored <= acknowledged_) return;
  if (!withholds_flush_) {
    acknowledged_ = stored;
    return report(/*ask_for_reply=*/false);
  }
  if (system_clock().now() - advanced_at_ < kAdvanceIntervalMin) return;
  close();
  link_.query(
      fmt::format("SELECT pg_replication_slot_advance(slot_name, {0}) FROM pg_replication_slots "
                  "WHERE slot_name = {1} AND confirmed_flush_lsn < {0}",
                  literal(format_lsn(stored)), literal(link_.log.slot)));
  acknowledged_ = stored;
  open(resume_at);
  advanced_at_ = system_clock().now();
}

void WalStream::report(bool ask_for_reply) {
  if (!withholds_flush_ && could_be_chosen_as_standby()) {
    throw Error(Reason::kSourceError,
                "synchronous_standby_names has changed, so the job reconnects to stay out of it.");
  }
  // A server that is shutting down waits until the flush position, or without one the write
  // position, is all that it has sent.
  std::string status = "r";
  append_big_endian<std::uint64_t>(status, withholds_flush_ ? last_sent_ : acknowledged_);
  append_big_endian<std::uint64_t>(status, withholds_flush_ ? 0 : acknowledged_);
  append_big_endian<std::uint64_t>(status, withholds_flush_ ? 0 : acknowledged_);
  append_big_endian<std::uint64_t>(status, 0);  // our clock, which the server only displays
  status += ask_for_reply ? '\1' : '\0';
  const std::lock_guard lock(connection_mutex_);
  connection_->send_message(status);
  reported_at_ = system_clock().now();
}

}  // namespace millrace::postgres

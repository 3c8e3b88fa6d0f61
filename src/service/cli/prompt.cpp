#include "service/cli/prompt.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdlib>
#include <future>
#include <iostream>

#include "core/error.h"
#include "core/text.h"
#include "core/time.h"
#include "service/cli/line_editor.h"
#include "sql/syntax/script.h"

namespace millrace::cli {
namespace {

constexpr std::chrono::milliseconds kInterruptCheckInterval{100};

std::atomic<bool> interrupt_pending = false;

void catch_interrupts() {
  struct sigaction action {};
  action.sa_handler = [](int /*signal*/) { interrupt_pending = true; };
  sigaction(SIGINT, &action, nullptr);
}

std::filesystem::path history_path() {
  const char* home = std::getenv("HOME");
  return home == nullptr ? "" : std::filesystem::path(home) / ".millrace_history";
}

bool asks_to_leave(std::string_view text) {
  const std::string word = to_lower(trim(text.substr(0, text.find(';'))));
  return word == "exit" || word == "quit" || word == "\\q";
}

bool lacks_its_end(std::string_view text) {
  sql::ScriptReader reader(text);
  while (const auto statement = reader.next()) {
    if (!statement->terminated) return true;
  }
  return false;
}

class Prompt {
 public:
  Prompt(ServiceClient client, ServiceAddress address, OutputFormat format)
      : address_(std::move(address)),
        format_(format),
        client_(std::move(client)),
        editor_(history_path()) {}

  void run() {
    std::cout << "End a statement with ; and leave with exit." << std::endl;
    std::string typed;
    while (const auto line = editor_.read(typed.empty() ? "millrace> " : "       -> ")) {
      if (typed.empty() && asks_to_leave(line->text)) return;
      typed += line->text;
      if (line->interrupted) {
        std::cout << std::endl;
      } else if (lacks_its_end(typed)) {
        continue;
      } else {
        editor_.remember(std::string(trim(typed)));
        run_all(typed);
      }
      typed.clear();
    }
    std::cout << std::endl;
  }

 private:
  void run_all(std::string_view text) {
    try {
      if (!client_) {
        client_.emplace(address_);
        std::cerr << "warning: this is a new connection, so earlier USE and SET no longer hold.\n";
      }
      sql::ScriptReader reader(text);
      while (const auto statement = reader.next()) run_one(statement->text);
    } catch (const Error& error) {
      if (error.reason() == Reason::kSourceUnreachable) client_.reset();
      std::cerr << "error: " << error.what() << '\n';
    }
  }

  void run_one(std::string_view statement) {
    const Instant start = std::chrono::steady_clock::now();
    const ServiceClient::Outcome outcome = run_interruptibly(statement);
    for (const std::string& warning : outcome.warnings) std::cerr << "warning: " << warning << '\n';
    const std::string summary = fmt::format("{} row{}", outcome.rows, outcome.rows == 1 ? "" : "s");
    std::cout << fmt::format("{} ({:.2f} s)\n", outcome.had_result ? summary : "OK",
                             to_seconds(std::chrono::steady_clock::now() - start))
              << std::endl;
  }

  ServiceClient::Outcome run_interruptibly(std::string_view statement) {
    const std::string kill = fmt::format("KILL QUERY {}", client_->connection_id());
    interrupt_pending = false;
    auto running =
        std::async(std::launch::async, [&] { return client_->run(statement, format_, std::cout); });
    while (running.wait_for(kInterruptCheckInterval) != std::future_status::ready) {
      if (interrupt_pending.exchange(false)) ServiceClient(address_).run(kill, format_, std::cout);
    }
    return running.get();
  }

  ServiceAddress address_;
  OutputFormat format_;
  std::optional<ServiceClient> client_;  // none after the connection was lost
  LineEditor editor_;
};

}  // namespace

void run_prompt(ServiceClient client, const ServiceAddress& address, OutputFormat format) {
  Prompt prompt(std::move(client), address, format);
  catch_interrupts();
  prompt.run();
}

}  // namespace millrace::cli

#include "service/cli/line_editor.h"

#include <histedit.h>

#include <cerrno>
#include <clocale>
#include <cstdio>
#include <new>
#include <utility>

#include "core/text.h"

namespace millrace::cli {
namespace {

constexpr int kHistoryEntries = 1000;

char* current_prompt(EditLine* editor) {
  void* prompt = nullptr;
  el_get(editor, EL_CLIENTDATA, &prompt);
  return static_cast<std::string*>(prompt)->data();
}

}  // namespace

struct LineEditor::Parts {
  std::filesystem::path history_file;
  std::string prompt;
  std::unique_ptr<History, decltype(&history_end)> entries{history_init(), history_end};
  std::unique_ptr<EditLine, decltype(&el_end)> editor{el_init("millrace", stdin, stdout, stderr),
                                                      el_end};
  HistEvent event{};
};

LineEditor::LineEditor(std::filesystem::path history_file) {
  // libedit decodes keys by the locale.
  static_cast<void>(std::setlocale(LC_CTYPE, ""));
  parts_ = std::make_unique<Parts>();
  if (!parts_->entries || !parts_->editor) throw std::bad_alloc();
  parts_->history_file = std::move(history_file);
  history(parts_->entries.get(), &parts_->event, H_SETSIZE, kHistoryEntries);
  history(parts_->entries.get(), &parts_->event, H_SETUNIQUE, 1);
  history(parts_->entries.get(), &parts_->event, H_LOAD, parts_->history_file.c_str());
  EditLine* editor = parts_->editor.get();
  el_set(editor, EL_CLIENTDATA, &parts_->prompt);
  el_set(editor, EL_PROMPT, current_prompt);
  el_set(editor, EL_EDITOR, "emacs");
  el_set(editor, EL_SIGNAL, 1);
  el_set(editor, EL_HIST, history, parts_->entries.get());
}

LineEditor::~LineEditor() = default;

std::optional<LineEditor::Line> LineEditor::read(std::string prompt) {
  parts_->prompt = std::move(prompt);
  int count = 0;
  const char* text = el_gets(parts_->editor.get(), &count);
  if (text != nullptr) return Line{text};
  if (count < 0 && errno == EINTR) return Line{.interrupted = true};
  return std::nullopt;
}

void LineEditor::remember(const std::string& entry) {
  if (entry.empty() || may_hold_password(entry)) return;
  history(parts_->entries.get(), &parts_->event, H_ENTER, entry.c_str());
  // libedit makes the file readable by its owner alone.
  history(parts_->entries.get(), &parts_->event, H_SAVE, parts_->history_file.c_str());
}

bool may_hold_password(std::string_view statement) {
  const std::string text = to_lower(statement);
  const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
  return has("pass") || has("pwd") || has("secret") || has("identified") ||
         (has("://") && has("@"));
}

}  // namespace millrace::cli

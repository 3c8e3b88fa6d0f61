#pragma once

#include <memory>
#include <string>
#include <vector>

#include "platform/files.h"

namespace millrace {

// An image of some state, and the edits made since. Neither may hold a newline.
class EditLog {
 public:
  struct Contents {
    std::string image;  // empty if the log is new
    std::vector<std::string> edits;
  };

  virtual ~EditLog() = default;

  // Has every edit whose `append` returned, and perhaps those of one that did not.
  virtual Contents recover() = 0;
  // Whether `replace` must come before the next `append`: after recovery, after any failure, and
  // when the edits have outgrown the image.
  virtual bool needs_image() const = 0;
  // Stores all of the edits or none. Durable when it returns.
  virtual void append(const std::vector<std::string>& edits) = 0;
  // Atomically replaces the whole log by this image. Durable when it returns.
  virtual void replace(const std::string& image) = 0;
};

// The edit log as one file in `folder`. docs/formats.md gives its layout.
std::unique_ptr<EditLog> open_edit_log(Folder& folder);

}  // namespace millrace

#pragma once

#include <filesystem>
#include <optional>

#include "persist/edit.h"

// Where things are in a data folder. These names are a stored format.
namespace millrace::layout {

inline constexpr const char* kLock = "lock";
inline constexpr const char* kMeta = "meta";
inline constexpr const char* kChunkTable = "meta/chunks.sqlite";
inline constexpr const char* kStatistics = "meta/statistics.sqlite";
inline constexpr const char* kDatabases = "databases";
inline constexpr const char* kSpool = "spool";
inline constexpr const char* kStaging = "staging";
inline constexpr const char* kStagingFile = "staging.sqlite";  // in a job's folder there
inline constexpr const char* kUnfinishedBackup = "unfinished-backup";

// What the folder's edit log holds, read without opening the folder, which may be in use. Nothing
// if it is no data folder.
std::optional<StoredState> peek_state(const std::filesystem::path& folder);

}  // namespace millrace::layout

#include <gmock/gmock.h>

#include "persist/job_store.h"
#include "simulation/model/memory_folder.h"
#include "support/machine.h"

namespace millrace {
namespace {

using namespace std::string_view_literals;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

constexpr JobId kJob = 1;
constexpr CopyId kCopy{2, 3};

class EditLogTest : public testing::Test {
 protected:
  std::string file() { return folder_.read("edits.log").value(); }
  EditLog::Contents recover() { return open_edit_log(folder_)->recover(); }
  EditLog::Contents recover(std::string_view bytes) {
    folder_.create("edits.log")->append(bytes);
    return recover();
  }

  simulation::MemoryFolder folder_;
  std::unique_ptr<EditLog> log_ = open_edit_log(folder_);
};

TEST_F(EditLogTest, CutsATailTornAtAnyByte) {
  log_->replace("image");
  log_->append({"first"});
  const std::size_t durable = file().size();
  log_->append({"second", "third"});
  const std::string whole = file();
  EXPECT_THAT(recover().edits, ElementsAre("first", "second", "third"));
  for (std::size_t size = durable; size < whole.size(); ++size) {
    std::string torn = whole.substr(0, size);
    EXPECT_THAT(recover(torn).edits, ElementsAre("first")) << size;
    torn.resize(whole.size(), '\0');
    EXPECT_THAT(recover(torn).edits, ElementsAre("first")) << size;
  }
}

TEST(Edits, RefuseANumberThatNoIntegerHolds) {
  EXPECT_THROW(decode_edit(R"({"edit":"job_dropped","job":1e81})"), Error);
}

TEST(Edits, KeepEveryApprovalUntilTheLogMovesOn) {
  StoredState state;
  const JobRecord& job = state.jobs[kJob];
  apply_edit({kJob, LogApplied{{"s", 1, 10}}}, state);
  for (int table = 0; table < 150; ++table) {
    const Failure stop{Reason::kSchemaChanged, std::to_string(table)};
    apply_edit({kJob, StatusChanged{JobStatus::kPaused, stop}}, state);
    apply_edit({kJob, StatusChanged{JobStatus::kPending}}, state);
    apply_edit({kJob, LogApplied{{"s", 1, 10}}}, state);
  }
  EXPECT_EQ(job.approved_changes.size(), 150);
  apply_edit({kJob, LogApplied{{"s", 1, 20}}}, state);
  EXPECT_EQ(job.approved_changes.size(), 100);
  EXPECT_EQ(job.approved_changes.back(), "149");
}

TEST_F(EditLogTest, NamesTheOffsetOfDamageBeforeTheTail) {
  log_->replace("image");
  const std::size_t image_start = file().find('\n') + 1;
  const std::size_t first_start = file().size();
  log_->append({"first"});
  const std::size_t last_start = file().size();
  log_->append({"last"});
  const std::string whole = file();
  for (std::size_t at = image_start; at < last_start; ++at) {
    std::string damaged = whole;
    damaged[at] ^= 1;
    const std::string words = fmt::format("edits.log is damaged at byte {}.",
                                          at < first_start ? image_start : first_start);
    EXPECT_THAT([&] { recover(damaged); }, ThrowsMessage<Error>(HasSubstr(words))) << at;
  }
}

TEST_F(EditLogTest, RefusesANewerFormatAndAStrangeFile) {
  EXPECT_THAT([&] { recover("millrace edit log 2\n"); },
              ThrowsMessage<Error>(HasSubstr("Run a newer Millrace")));
  EXPECT_THAT([&] { recover(""); }, ThrowsMessage<Error>(HasSubstr("at byte 0")));
}

TEST_F(EditLogTest, AnImageReplacesEditsThatHaveOutgrownIt) {
  EXPECT_TRUE(log_->needs_image());
  log_->replace("old");
  log_->append({"small"});
  EXPECT_FALSE(log_->needs_image());
  log_->append({std::string(1U << 20U, 'x')});
  EXPECT_TRUE(log_->needs_image());
  log_->replace("new");
  EXPECT_EQ(recover().image, "new");
  EXPECT_THAT(recover().edits, IsEmpty());
}

TEST_F(EditLogTest, AnImageThatFailsAtAnyStepLeavesTheOldLog) {
  log_->replace("old");
  log_->append({"edit"});
  const std::string before = file();
  for (int step = 0; step < 4; ++step) {
    folder_.is_full = [left = step]() mutable { return left-- == 0; };
    EXPECT_THROW(log_->replace("new"), Error) << step;
    EXPECT_TRUE(log_->needs_image());
    EXPECT_EQ(file(), before);
  }
}

// Files like this one are in users' data folders. Never change it to make the test pass.
TEST_F(EditLogTest, ReadsFormatOne) {
  const EditLog::Contents contents = recover(
      "millrace edit log 1\n"
      "\x1b\x00\x00\x00\x82\x0f\x5c\xa6\x4e\x72\x43\xb3"
      R"({"jobs":[],"next_job_id":8})"
      "\x99\x00\x00\x00\x32\x71\x0c\xe1\x06\x5f\x9a\xb5"
      R"({"edit":"log_applied","job":7,"with":{"bytes":90,"commits":3,"last_eve)"
      R"(nt_time":1,"position":{"offset":4096,"server":"s","timeline":2},"rows":5,"time":2}})"sv);
  EXPECT_EQ(decode_state(contents.image), StoredState{.next_job_id = 8});
  ASSERT_EQ(contents.edits.size(), 1);
  const Edit edit = decode_edit(contents.edits[0]);
  const auto& applied = std::get<LogApplied>(edit.change);
  EXPECT_EQ(std::tie(edit.job, applied.commits, applied.rows, applied.bytes),
            std::tuple(7, 3, 5, 90));
  EXPECT_EQ(applied.position, (LogPosition{"s", 2, 4096}));
}

class JobStoreTest : public EditLogTest {
 protected:
  JobStoreTest() {
    store_.commit({kJob, JobCreated{{.id = kJob}}});
    store_.record(tables_with(kCopy.generation));
    store_.record({kJob, SplitsCut{kCopy, {first_, second_}, {.next_id = 2, .done = true}}});
    store_.flush();
  }

  static Edit tables_with(std::int64_t generation) {
    return {kJob, TablesChanged{.tables = {{.id = kCopy.table,
                                            .generations = {generation},
                                            .whole_generation = generation}}}};
  }
  StoredState restart() {
    const auto log = open_edit_log(folder_);
    JobStore store(*log, chunks_);
    store.flush();
    return store.state();
  }
  std::vector<ChunkRow> chunk_rows() {
    return ChunkTable::Reader(chunks_).chunks_of(kJob, kCopy.table);
  }

  const Key bound_{Value::integer(INT64_MIN), Value::real(0.1), Value::bytes("\0\xff"sv),
                   Value::text("a\nb")};
  const Split first_{{0}, {std::nullopt, bound_}};
  const Split second_{{1}, {bound_, std::nullopt}};
  harness::ScratchFolder scratch_;
  ChunkTable chunks_{scratch_ / "chunks.sqlite"};
  JobStore store_{*log_, chunks_};
};

TEST_F(JobStoreTest, RecoversFromEditsAndThenFromTheImage) {
  EXPECT_EQ(store_.state().jobs.at(kJob).find_copy(kCopy)->waiting.size(), 2);
  EXPECT_EQ(restart(), store_.state());
  EXPECT_THAT(recover().edits, IsEmpty());
  EXPECT_EQ(restart(), store_.state());
}

TEST_F(JobStoreTest, AFailedAppendKeepsWhatHappenedAndDropsTheStatement) {
  for (const int failing_step : {0, 1}) {
    store_.record({kJob, LogApplied{.commits = 10 + failing_step}});
    folder_.is_full = [] { return true; };
    EXPECT_THROW(store_.flush(), Error);
    folder_.is_full = [] { return false; };
    store_.flush();

    folder_.is_full = [left = failing_step]() mutable { return left-- == 0; };
    EXPECT_THROW(store_.commit({kJob, JobDropped()}), Error);
    store_.flush();
    EXPECT_EQ(decode_state(recover().image).jobs.at(kJob).commits, 10 + failing_step);
    EXPECT_THAT(recover().edits, IsEmpty());
  }
}

TEST_F(JobStoreTest, TheChunkTableFollowsEditsAndTakesThemTwice) {
  const Key stop{Value::integer(5)};
  const Split copied{{1}, {bound_, stop}};
  const Split rest{{1, 1}, {stop, std::nullopt}};
  const LogPosition watermark{"s", 1, 9};
  store_.record({kJob, ChunkCopied{kCopy, copied, rest, watermark}});
  store_.flush();
  const auto expected =
      ElementsAre(testing::FieldsAre(first_, std::nullopt), testing::FieldsAre(copied, watermark),
                  testing::FieldsAre(rest, std::nullopt));
  EXPECT_THAT(chunk_rows(), expected);
  restart();
  EXPECT_THAT(chunk_rows(), expected);
}

TEST_F(JobStoreTest, TheChunkTableForgetsAnOlderCopy) {
  store_.commit(tables_with(kCopy.generation + 1));
  store_.flush();
  EXPECT_THAT(chunk_rows(), IsEmpty());
}

TEST_F(JobStoreTest, TheChunkTableForgetsADroppedJob) {
  store_.commit({kJob, JobDropped()});
  store_.flush();
  EXPECT_THAT(chunk_rows(), IsEmpty());
}

}  // namespace
}  // namespace millrace

#include "vmcore/analysis/hangs/deadlocks.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

namespace vmcore {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

JavaThread waiting_thread(std::int64_t id, std::int64_t owner,
                          WaitKind kind = WaitKind::monitor_enter) {
  JavaThread thread;
  thread.name = fmt::to_string(id);
  thread.id = id;
  thread.waiting_for = LockWait{.kind = kind, .object = Address(8 * id), .owner_id = owner};
  return thread;
}

std::vector<std::vector<std::string>> cycles_in(std::vector<JavaThread> threads) {
  link_owned_locks(threads);
  std::vector<std::vector<std::string>> cycles;
  for (const Deadlock& each : find_deadlocks(threads)) cycles.push_back(each.names);
  return cycles;
}

TEST(Deadlocks, ThreadsQueuedBehindACycleAreNotInIt) {
  EXPECT_THAT(cycles_in({waiting_thread(1, 3), waiting_thread(2, 3),
                         waiting_thread(3, 2, WaitKind::park), waiting_thread(4, 1)}),
              ElementsAre(ElementsAre("2", "3")));
}

TEST(Deadlocks, WaitingForANotificationIsNone) {
  EXPECT_THAT(cycles_in({waiting_thread(1, 2, WaitKind::object_wait), waiting_thread(2, 1)}),
              IsEmpty());
}

TEST(Deadlocks, OnlyALockThatIsNotReentrantBlocksItsOwner) {
  EXPECT_THAT(cycles_in({waiting_thread(1, 1), waiting_thread(2, 2, WaitKind::park)}),
              ElementsAre(ElementsAre("2")));
}

TEST(Deadlocks, CarrierStandsForItsVirtualThread) {
  std::vector threads{waiting_thread(1, 2), waiting_thread(2, 9)};
  threads[0].mounted = MountedThread{.id = 9};
  EXPECT_THAT(cycles_in(threads), ElementsAre(ElementsAre("1", "2")));
}

TEST(Deadlocks, AWriterWaitsForEachOfTheReaders) {
  std::vector threads{waiting_thread(1, 0, WaitKind::park), waiting_thread(2, 0, WaitKind::park),
                      waiting_thread(3, 1)};
  threads[0].awaited =
      std::make_shared<Awaited>(Awaited{.kind = AwaitedKind::read_lock, .holder_ids = {2, 3}});
  EXPECT_THAT(cycles_in(threads), ElementsAre(ElementsAre("1", "3")));
  threads[0].state = "TIMED_WAITING";
  EXPECT_THAT(cycles_in(threads), IsEmpty());
}

}  // namespace
}  // namespace vmcore

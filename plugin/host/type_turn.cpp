#include "host/type_turn.h"

#include "core/error.h"

#include <condition_variable>
#include <mutex>

namespace closure {
namespace {

struct TypeUsers {
  std::mutex mutex;
  std::condition_variable left;
  /// All are the same target.
  llvm::SmallVector<const lldb::SBTarget *> targets;
};

TypeUsers &typeUsers() {
  // Never destroyed: LLDB's threads may still run at exit.
  static auto &users = *new TypeUsers();
  return users;
}

} // namespace

TypeTurn::TypeTurn(const lldb::SBTarget &chosen) : target(chosen) {
  TypeUsers &users = typeUsers();
  std::unique_lock lock(users.mutex);
  if (!users.left.wait_for(lock, std::chrono::seconds(10),
                           [&] { return users.targets.empty() || *users.targets[0] == target; }))
    fail("a closure command on another target is still using LLDB's types. Try again when it ends");
  users.targets.push_back(&target);
}

TypeTurn::~TypeTurn() {
  TypeUsers &users = typeUsers();
  std::scoped_lock lock(users.mutex);
  llvm::erase(users.targets, &target);
  users.left.notify_all();
}

} // namespace closure

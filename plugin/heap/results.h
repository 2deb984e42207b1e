// The answers of the heap commands, as plain data.
#pragma once

#include "core/value.h"
#include "heap/address_space.h"

namespace closure::heap {

struct Group {
  Function function;
  uint64_t count = 0;
  uint64_t bytes = 0;
  /// In `count`, since the process's previous census. Empty in the first.
  std::optional<int64_t> change;
};

struct Listed {
  Function function;
  /// Where the closure value is stored, if that was found.
  std::optional<Address> address;
  Address context = 0;
  uint64_t bytes = 0;
  /// Set if nothing in memory tells what is at `address`, as for a lambda in no wrapper.
  const Type *type = nullptr;
};

struct Census {
  /// Largest first.
  std::vector<Group> groups;
  /// Only if a line was asked about.
  std::optional<std::vector<Listed>> instances;
  Coverage coverage;
};

/// One reference on a path or in a cycle.
struct Step {
  Address from = 0;
  /// A field, a capture, `[index]`, or an offset in memory of no known type.
  std::string via;
  /// The type of what holds it, or else the closure that captures it.
  std::string type;
  std::optional<Function> function;
  bool isGuess = false;
  /// For a capture: how to stop it from keeping its object alive.
  std::string advice;
  /// How many references after this one are left out, in a very long chain.
  uint64_t omitted = 0;
};

struct Cycle {
  uint64_t count = 0;
  uint64_t bytes = 0;
  bool isLeaked = false;
  /// It runs through a task, and opens by itself if that finishes.
  bool endsWithTask = false;
  /// One cycle of this shape.
  std::vector<Step> steps;
  /// The step that is best to weaken.
  std::optional<size_t> breakAt;
};

struct Cycles {
  /// Leaked ones first, then the largest.
  std::vector<Cycle> cycles;
  Coverage coverage;
};

struct Path {
  Root root;
  std::vector<Step> steps;
  /// Any of it is.
  bool isGuess = false;
  /// The reference from the root is, and no step stands for that.
  bool startIsGuess = false;
};

struct Holders {
  std::string name;
  Address address = 0;
  /// Empty for something that is not reference counted.
  std::optional<uint64_t> strong;
  uint64_t found = 0;
  /// Only objects that are themselves leaked refer to it.
  bool isLeaked = false;
  std::vector<Path> paths;
  /// There are more paths than were asked for.
  bool isCut = false;
  Coverage coverage;
};

struct Finding {
  /// `unowned-deinitialised`, `returned-frame`, `freed-memory`, `stack-block`, `freed-context` or
  /// `thunk-chain`.
  std::string kind;
  Function function;
  std::string capture;
  std::string message;
  /// One closure that has it, and how many do.
  Listed example;
  uint64_t count = 1;
};

struct Findings {
  std::vector<Finding> findings;
  Coverage coverage;
};

} // namespace closure::heap

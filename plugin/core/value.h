// The decoded tree that every output renders. It is plain data: nothing here reads memory.
#pragma once

#include "core/address.h"

#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace closure {

class Type;

enum class Mode : uint8_t { Value, Strong, Box, Reference, Weak, Unowned, UnownedUnsafe };
enum class Storage : uint8_t { Heap, Stack, Inline, Static };
enum class State : uint8_t { Live, Deiniting, Freed, Immortal };

const char *nameOf(Mode mode);
const char *nameOf(Storage storage);
const char *nameOf(State state);

/// Numbers of references, without the extra one that a runtime keeps for itself.
struct RefCounts {
  uint64_t strong = 0;
  /// Empty where it cannot be told whether the runtime still holds its own.
  std::optional<uint64_t> unowned = 0;
  uint64_t weak = 0;
  std::optional<Address> sideTable;
};

struct Object {
  Address address = 0;
  std::string kind;
  Storage storage = Storage::Heap;
  /// The bytes asked of the allocator, header included.
  std::optional<uint64_t> size;
  std::optional<Address> metadata;
  State state = State::Live;
  std::optional<RefCounts> refCounts;
};

/// `strong 2, weak 1`, with the state if it is not live. `inFull` adds the zeros and the side
/// table.
std::string describeCounts(const Object &object, bool inFull);

/// The body that a person wrote. Each part is empty where it is not known.
struct Function {
  std::string name;
  std::string file;
  uint32_t line = 0;
  std::optional<Address> address;

  /// `Clock.swift:14`, or empty.
  std::string location() const;
  /// The location, or else the name.
  std::string shortName() const;
};

struct Signature {
  struct Parameter {
    std::string type;
    /// Such as `inout`, `consuming` and `variadic`.
    std::vector<std::string> modifiers;
  };

  /// The whole type, as its language writes it.
  std::string text;
  std::vector<Parameter> parameters;
  std::string result;
  std::string convention;
  /// Each of these is empty where the evidence does not fix it.
  std::optional<bool> throws;
  std::optional<bool> async;
  std::optional<bool> escaping;
  std::optional<bool> sendable;
  std::string thrown;
  std::string globalActor;
  bool isolatedAny = false;
  bool sendingResult = false;
};

struct Closure {
  /// A call takes stack for each thunk. A chain this long is growing by mistake.
  static constexpr uint64_t longChain = 100;

  std::string language;
  Function function;
  /// The class of a lambda or a functor, whose body may have no address of its own.
  const Type *type = nullptr;
  std::optional<Address> entry;
  uint64_t thunks = 0;
  std::optional<Object> context;
  /// The context's word could not be read, which is not the same as having no context.
  bool contextIsUnknown = false;
  /// The functions that this may be, when the linker has folded them into one.
  std::vector<Function> candidates;
  /// The type arguments that it runs with: `T` and `Int`.
  std::vector<std::pair<std::string, std::string>> generics;
  /// What only its language has, such as a block's `flags`: a name and a text each.
  std::vector<std::pair<std::string, std::string>> traits;
  /// What is missing or worrying, a sentence each.
  std::vector<std::string> notes;
};

/// What a value's children are.
enum class Shape : uint8_t { Leaf, Fields, Elements, Entries, Entry, Payload, Captures };

using Scalar = std::variant<std::monostate, bool, int64_t, uint64_t, double, std::string>;

struct Value {
  std::string name;
  std::string type;
  /// The type at run time, where it is more exact than `type`.
  std::string dynamicType;
  std::optional<Address> address;
  /// What a pointer that owns nothing points to.
  std::optional<Address> referent;

  /// What there is to say without the children: `25`, `.some`, an object's address.
  std::string head;
  /// The head, then as many of the children as fit on a line.
  std::string summary;
  bool summaryIsWhole = true;

  Scalar scalar;
  std::string enumCase;
  std::optional<Object> object;
  std::optional<Closure> closure;
  std::optional<Signature> signature;
  /// A function type, whether or not it holds a closure now.
  bool isCallable = false;

  /// For a capture: how it is held, the language's word for that, and its box if it has one.
  std::optional<Mode> mode;
  std::string keyword;
  std::optional<Object> box;
  std::vector<std::string> sharedWith;

  Shape shape = Shape::Leaf;
  /// How many children there are. `children` may hold fewer.
  uint64_t count = 0;
  std::vector<Value> children;

  /// The path at which this object is shown in full.
  std::string link;
  std::string unavailable;
  bool truncated = false;
};

/// The path that names a child of the value at `parent`.
std::string childPath(const std::string &parent, const std::string &child);

} // namespace closure

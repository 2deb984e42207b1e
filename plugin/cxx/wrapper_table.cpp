#include "cxx/wrappers.h"

namespace closure::cxx {
namespace {

using Route = Wrapper::Route;

bool fits(const Target &target, uint64_t room) {
  Extent extent = target.callable->extent();
  return extent.size <= room && extent.alignment <= wordSize;
}

std::optional<bool> always(const Target &, uint64_t) { return true; }

std::optional<bool> ifItFits(const Target &target, uint64_t) { return fits(target, 24); }

std::optional<bool> ifFlagged(const Target &, uint64_t word) { return field<1, 1>(word) != 0; }

/// libstdc++ has its answer in a constant of the handler's base class.
std::optional<bool> ifStoredLocally(const Target &target, uint64_t) {
  if (target.owner && target.owner->definition())
    for (const Field &base : target.owner->fields())
      for (Die member : base.type->die.children())
        if (nameOf(member) == "__stored_locally")
          if (auto value = member.find(llvm::dwarf::DW_AT_const_value))
            return value->getRawUValue() != 0;
  return fits(target, 16) && target.callable->isTrivial();
}

/// It depends on noexcept, which DWARF does not record. But the manager has a variable `__rval`
/// only in the branch of an `if constexpr` that moves an inline callable.
std::optional<bool> ifMovesSafely(const Target &target, uint64_t) {
  if (!fits(target, 24) || target.callable->isTrivial())
    return fits(target, 24);
  if (!target.identifier)
    return std::nullopt;
  bool moves = false;
  forEachVariable(target.identifier, [&](Die variable) { moves |= nameOf(variable) == "__rval"; });
  return moves;
}

// The identifiers of the polymorphic rows are the functions that make a copy of the object. Each
// refers to its own vtable, so no linker can fold two of them.
constexpr std::array<Wrapper, 13> table{{
    {.name = "std::function",
     .library = Library::Gnu,
     .extent = {32, 8},
     .word = 16,
     .identifier = {16, "_Function_handler", 1},
     .invoker = {24, "_Function_handler", 1},
     .isInline = ifStoredLocally},
    {.name = "std::function",
     .library = Library::Llvm,
     .extent = {48, 16},
     .route = Route::Object,
     .word = 32,
     .identifier = {16, "__func", 0},
     .invoker = {48, "__func", 0},
     .member = "__f_"},
    {.name = "std::move_only_function",
     .library = Library::Gnu,
     .extent = {40, 8},
     .word = 32,
     .identifier = {24, "_S_manage", 0},
     .invoker = {32, "_S_invoke", 0},
     .isInline = ifMovesSafely},
    {.name = "std::packaged_task",
     .library = Library::Gnu,
     .extent = {16, 8},
     .route = Route::Object,
     .identifier = {48, "_Task_state", 0},
     .invoker = {32, "_Task_state", 0},
     .member = "_M_fn"},
    {.name = "std::packaged_task",
     .library = Library::Llvm,
     .extent = {64, 16},
     .route = Route::Object,
     .word = 32,
     .identifier = {16, "__packaged_task_func", 0},
     .invoker = {40, "__packaged_task_func", 0},
     .member = "__f_"},
    {.name = "boost::function",
     .extent = {32, 8},
     .route = Route::Table,
     .tagBits = 1,
     .identifier = {0, "functor_manager", 0},
     .invoker = {8},
     .storage = 8,
     .isInline = ifItFits},
    {.name = "boost::function",
     .extent = {32, 8},
     .route = Route::Table,
     .tagBits = 1,
     .identifier = {0, "reference_manager", 0},
     .invoker = {8},
     .storage = 8,
     .owns = false},
    {.name = "absl::AnyInvocable",
     .extent = {32, 16},
     .word = 24,
     .identifier = {24, "LocalInvoker", 2},
     .invoker = {24},
     .isInline = always},
    {.name = "absl::AnyInvocable",
     .extent = {32, 16},
     .word = 24,
     .identifier = {24, "RemoteInvoker", 2},
     .invoker = {24}},
    {.name = "absl::FunctionRef",
     .extent = {16, 8},
     .word = 8,
     .identifier = {8, "InvokeObject", 0},
     .invoker = {8},
     .owns = false,
     .passesCallable = true},
    {.name = "absl::FunctionRef",
     .extent = {16, 8},
     .word = 8,
     .identifier = {8, "InvokeFunction", 0},
     .invoker = {8},
     .isInline = always,
     .passesCallable = true},
    {.name = "llvm::unique_function",
     .extent = {32, 8},
     .route = Route::Table,
     .word = 24,
     .tagBits = 7,
     .identifier = {0, "CallImpl", 0},
     .invoker = {0},
     .isInline = ifFlagged,
     .passesCallable = true},
    {.name = "llvm::function_ref",
     .extent = {16, 8},
     .identifier = {0, "callback_fn", 0},
     .invoker = {0},
     .storage = 8,
     .owns = false,
     .passesCallable = true},
}};

} // namespace

llvm::ArrayRef<Wrapper> wrappers() { return table; }

std::vector<const Wrapper *> wrappersOf(const CxxType &type) {
  std::vector<const Wrapper *> rows;
  for (const Wrapper &row : table)
    if (type.templateName() == row.name &&
        (row.library == Library::Any || row.library == type.library()) &&
        llvm::dwarf::toUnsigned(type.die.find(llvm::dwarf::DW_AT_byte_size), row.extent.size) ==
            row.extent.size)
      rows.push_back(&row);
  return rows;
}

} // namespace closure::cxx

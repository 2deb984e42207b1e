// What the Python package calls through ctypes. Each pointer to an SB class is the C++ object
// behind a Python one. Each string that is returned goes back to lldb_closure_free.
#include "commands/commands.h"
#include "core/text.h"
#include "formatters/category.h"
#include "formatters/children.h"

#include <lldb/API/SBExecutionContext.h>
#include <lldb/API/SBThread.h>

#define CLOSURE_API extern "C" __attribute__((visibility("default")))

using namespace closure;

namespace {

/// No exception may unwind through the caller.
template <class Result, class Work> Result orElse(const Result &fallback, Work work) {
  try {
    return work();
  } catch (const std::exception &) {
    return fallback;
  }
}

const CommandInfo &commandNamed(llvm::StringRef name) {
  std::vector<std::string> names;
  for (const CommandInfo *info : allCommands()) {
    if (info->name == name)
      return *info;
    names.emplace_back(info->name);
  }
  fail("there is no command `closure {0}`. Try one of: {1}", name, llvm::join(names, ", "));
}

/// The thread and the frame that the context leaves open are the selected ones.
Invocation invocationIn(const lldb::SBExecutionContext &context) {
  Invocation invocation{context.GetTarget(), context.GetFrame()};
  if (!invocation.frame.IsValid()) {
    lldb::SBThread thread = context.GetThread();
    if (!thread.IsValid())
      thread = invocation.target.GetProcess().GetSelectedThread();
    invocation.frame = thread.GetSelectedFrame();
  }
  return invocation;
}

bool takesVariable(const CommandInfo *info) {
  return llvm::StringRef(info->syntax).contains("WHAT");
}

} // namespace

// NOLINTBEGIN(readability-identifier-naming,misc-use-internal-linkage): C's names, found by dlsym.

CLOSURE_API void lldb_closure_free(char *text) { std::free(text); }

/// Runs `closure COMMAND ARGUMENTS...`. Returns what it prints, which is JSON if the arguments ask
/// for that, or else why it failed.
CLOSURE_API char *lldb_closure_run(const lldb::SBExecutionContext *context, const char *command,
                                   const char *const *arguments, size_t count, bool *succeeded) {
  *succeeded = false;
  try {
    std::string output =
        commandNamed(command).run(invocationIn(*context), {arguments, arguments + count});
    *succeeded = true;
    return strdup(output.c_str());
  } catch (const std::exception &error) {
    return strdup(printable(error.what()).c_str());
  }
}

/// Only a Python command can complete variable names, and none can replace one of ours. So this
/// moves the commands under `word`, and leaves `closure` with those that take no variable. It
/// returns the others, as JSON, for Python to add.
CLOSURE_API char *lldb_closure_hand_over_commands(lldb::SBDebugger *debugger, const char *word) {
  return orElse<char *>(nullptr, [&] {
    std::vector<const CommandInfo *> kept = allCommands();
    std::erase_if(kept, takesVariable);
    addCommands(*debugger, word);
    addCommands(*debugger, "closure", kept);
    auto describe = [](Json &json) {
      json.objects("commands", llvm::make_filter_range(allCommands(), takesVariable),
                   [&](const CommandInfo *info) {
                     json.text("name", info->name);
                     json.text("summary", info->summary);
                     json.text("help", format("\nUsage: {0}\n{1}", info->syntax, longHelp(*info)));
                   });
    };
    return strdup(jsonDocument(describe).c_str());
  });
}

/// Gives the debugger all of `closure` as `plugin load` does.
CLOSURE_API void lldb_closure_add_commands(lldb::SBDebugger *debugger) { addCommands(*debugger); }

CLOSURE_API void lldb_closure_add_children(lldb::SBDebugger *debugger, const char *module) {
  addChildren(*debugger, module);
}

CLOSURE_API uint32_t lldb_closure_count_children(const lldb::SBValue *parent) {
  return orElse<uint32_t>(0, [&] { return countChildren(*parent); });
}

CLOSURE_API void lldb_closure_child_at(const lldb::SBValue *parent, uint32_t index,
                                       lldb::SBValue *child) {
  *child = orElse(lldb::SBValue(), [&] { return childAt(*parent, index); });
}

/// Negative if there is no such child.
CLOSURE_API int64_t lldb_closure_child_index(const lldb::SBValue *parent, const char *name) {
  return orElse<int64_t>(-1, [&] {
    std::optional<uint32_t> index = indexOfChild(*parent, name);
    return index ? int64_t{*index} : -1;
  });
}

CLOSURE_API char *lldb_closure_carried_type(const lldb::SBValue *value) {
  return strdup(orElse(std::string(), [&] { return carriedTypeName(*value); }).c_str());
}

CLOSURE_API void lldb_closure_carried_number(const lldb::SBValue *value, lldb::SBValue *number) {
  *number = orElse(lldb::SBValue(), [&] { return carriedNumber(*value); });
}

// NOLINTEND(readability-identifier-naming,misc-use-internal-linkage)

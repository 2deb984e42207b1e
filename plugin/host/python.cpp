#include "host/python.h"

#include "core/error.h"

#include <lldb/API/SBCommandInterpreter.h>
#include <lldb/API/SBCommandReturnObject.h>
#include <lldb/API/SBStructuredData.h>
#include <llvm/Support/VersionTuple.h>

#include <dlfcn.h>

#include <iomanip>
#include <sstream>

namespace closure {
namespace {

constexpr llvm::VersionTuple oldestPython(3, 10);

template <class Signature> Signature *pythonFunction(const char *name) {
  return reinterpret_cast<Signature *>(dlsym(RTLD_DEFAULT, name));
}

void checkVersion() {
  auto *describe = pythonFunction<const char *()>("Py_GetVersion");
  llvm::VersionTuple version;
  if (describe && !version.tryParse(llvm::StringRef(describe()).split(' ').first) &&
      version < oldestPython)
    fail("this LLDB has Python {0}, and {1} is needed", version.getAsString(),
         oldestPython.getAsString());
}

/// Some distributions ship an LLDB that cannot find its own Python module. Where Python cannot be
/// asked, the module is taken to be there.
bool canImport(const char *name) {
  auto *isInitialized = pythonFunction<int()>("Py_IsInitialized");
  auto *lock = pythonFunction<int()>("PyGILState_Ensure");
  auto *unlock = pythonFunction<void(int)>("PyGILState_Release");
  auto *load = pythonFunction<void *(const char *)>("PyImport_ImportModule");
  auto *release = pythonFunction<void(void *)>("Py_DecRef");
  auto *clearError = pythonFunction<void()>("PyErr_Clear");
  if (!isInitialized || !lock || !unlock || !load || !release || !clearError || !isInitialized())
    return true;
  int state = lock();
  void *loaded = load(name);
  release(loaded);
  clearError();
  unlock(state);
  return loaded != nullptr;
}

} // namespace

void requirePython(lldb::SBDebugger &debugger) {
  lldb::SBStructuredData build = lldb::SBDebugger::GetBuildConfiguration();
  if (!build.GetValueForKey("python").GetValueForKey("value").GetBooleanValue())
    fail("this LLDB was built without it");
  if (debugger.GetScriptLanguage() != lldb::eScriptLanguagePython)
    fail("LLDB's script-lang setting is not python");
  checkVersion();
  if (!canImport("lldb.embedded_interpreter"))
    fail("this LLDB does not find its `lldb` module. If it is installed, put its folder on "
         "PYTHONPATH");
}

void importPython(lldb::SBDebugger &debugger, const std::string &path) {
  std::ostringstream command;
  command << "command script import -- " << std::quoted(path);
  lldb::SBCommandReturnObject result;
  debugger.GetCommandInterpreter().HandleCommand(command.str().c_str(), result);
  if (!result.Succeeded())
    fail("cannot import {0}: {1}", path, llvm::StringRef(result.GetError()).trim());
}

} // namespace closure

#include "cxx/deleters.h"

#include "core/x86_64.h"
#include "cxx/runtime.h"
#include "cxx/spelling.h"

#include <llvm/ADT/SetVector.h>

namespace closure::cxx {

bool deletesItsObject(Address deleter, const CxxType &object, bool freeWillDo) {
  constexpr size_t maxFunctions = 64;
  Program &program = object.runtime.program;
  std::string destructor = object.name() + "::~";
  llvm::SetVector<Address> functions;
  functions.insert(deleter);
  for (size_t next = 0; next < std::min(functions.size(), maxFunctions); ++next) {
    Address function = functions[next];
    if (!program.isCode(function))
      continue;
    for (const Symbol &symbol : program.imageAt(function)->symbolsAt(function))
      if ((freeWillDo && (symbol.name.starts_with("_ZdlPv") || symbol.name == "free")) ||
          demangledName(symbol.name).starts_with(destructor))
        return true;
    abi::Calls calls = abi::possibleCalls(program.codeOf(function), function);
    for (Address target : llvm::concat<Address>(calls.targets, calls.jumps))
      if (program.isCode(target))
        functions.insert(program.throughStub(target));
  }
  return false;
}

} // namespace closure::cxx

#include "cxx/code.h"

#include "core/cached.h"
#include "cxx/runtime.h"
#include "cxx/spelling.h"

#include <set>

namespace closure::cxx {
namespace {

using namespace llvm::dwarf;

Function functionOf(Die die) {
  if (Die owner = parentOf(die); isLambda(owner))
    return lambdaOf(owner);
  Function function{functionNameOf(die)};
  setDeclaration(function, die);
  return function;
}

bool isNamedBy(Die function, const Symbol &symbol) {
  llvm::StringRef name = linkageNameOf(function);
  return withoutSuffix(name.empty() ? nameOf(function) : name) == withoutSuffix(symbol.name);
}

Die findByName(Image &image, const Symbol &symbol) {
  // The static functions of different files may have one name.
  unsigned namesakes = 0;
  image.module().symbols().forEach(
      [&](const Symbol &other) { namesakes += other.name == symbol.name; });
  Die found;
  DebugInfo &debugInfo = image.module().debugInfo();
  auto search = [&](llvm::DWARFUnit &unit) {
    for (Die die : debugInfo.functionsNamed(unit, withoutSuffix(symbol.name)))
      if (!found || hasAttribute(found, DW_AT_declaration))
        found = die;
    return found && !hasAttribute(found, DW_AT_declaration);
  };
  llvm::DWARFUnit *near = debugInfo.unitAt(symbol.address);
  if (namesakes == 1 && !(near && search(*near)))
    debugInfo.findUnit(search);
  return found;
}

struct Method {
  Die die;
  /// That of the class which declares it. A base may be in another file than its heir.
  Image *image;
};

/// The overloads of operator(), from the class itself or else from its bases.
std::vector<Method> callOperatorsOf(const CxxType &type) {
  Nested nested(type.runtime.depth);
  std::vector<Method> found;
  if (!type.definition())
    return found;
  for (Die die : childrenOf(type.definition()->die, DW_TAG_subprogram))
    if (isCallOperator(die))
      found.push_back({die, &type.definition()->image});
  if (found.empty())
    for (const Field &field : type.fields())
      if (field.isBase)
        llvm::append_range(found, callOperatorsOf(*field.type));
  return found;
}

/// Type units repeat a method's declaration in each unit that defines it.
bool isSameMethod(Die first, Die second) {
  if (declarationOf(first) == declarationOf(second))
    return true;
  return isCallOperator(first) && parentOf(first) == parentOf(second) &&
         nameOf(first) == nameOf(second) && linkageNameOf(first) == linkageNameOf(second) &&
         !linkageNameOf(first).empty();
}

/// The first copy of one of `methods` that is inlined in `function`.
Die inlinedCopy(Die function, llvm::ArrayRef<Method> methods) {
  std::vector<Die> pending{function};
  for (size_t next = 0; function && next < pending.size(); ++next)
    for (Die child : Die(pending[next]).children()) {
      bool isInlined = child.getTag() == DW_TAG_inlined_subroutine;
      if (isInlined && entryOf(child) &&
          llvm::any_of(methods, [&](Method method) { return isSameMethod(child, method.die); }))
        return child;
      if (isInlined || child.getTag() == DW_TAG_lexical_block)
        pending.push_back(child);
    }
  return {};
}

/// An offset within the entry of the class that `function` belongs to, if it belongs to one.
uint64_t offsetInClass(Die function, bool isInTypeUnit) {
  // The offset of its declaration will do, and finding the entry there takes several times as long.
  if (!isInTypeUnit)
    if (std::optional<uint64_t> offset = toRelativeReference(function.find(DW_AT_specification)))
      return function.getDwarfUnit()->getOffset() + *offset;
  Die owner = parentOf(function);
  return owner ? owner.getOffset() : 0;
}

Die outOfLineCopy(Runtime &runtime, Image &image, llvm::DWARFUnit &unit, Die method) {
  Die owner = parentOf(method);
  if (!owner)
    return {};
  llvm::ArrayRef<Die> definitions = image.module().debugInfo().definitionsIn(unit);
  bool isInTypeUnit = owner.getDwarfUnit()->isTypeUnit();
  const std::vector<uint64_t> &offsets = cached(runtime.methods, {&unit, isInTypeUnit}, [&] {
    auto each =
        llvm::map_range(definitions, [&](Die die) { return offsetInClass(die, isInTypeUnit); });
    return std::vector(each.begin(), each.end());
  });
  uint64_t begin = owner.getOffset();
  uint64_t end = owner.getSibling() ? owner.getSibling().getOffset() : UINT64_MAX;
  Die found;
  for (auto [die, offset] : llvm::zip(definitions, offsets))
    if (offset - begin < end - begin && isCallOperator(die) && isSameMethod(die, method) &&
        (!found || entryOf(die)))
      found = die;
  return found;
}

bool takesSameArguments(Die method, const Signature &signature) {
  auto plain = [](const Signature::Parameter &parameter) {
    llvm::StringRef type = llvm::StringRef(parameter.type).rtrim("& ");
    type.consume_front("const ");
    return type.str();
  };
  std::optional<Signature> own = signatureOf(method);
  return own && llvm::equal(llvm::map_range(own->parameters, plain),
                            llvm::map_range(signature.parameters, plain));
}

Body findBody(const CxxType &callable, const Call &call) {
  Runtime &runtime = callable.runtime;
  Image *image = runtime.program.imageAt(call.invoker);
  Die invoker = image && image->isUsable() ? image->functionAt(call.invoker) : Die();
  std::vector<Method> methods = callOperatorsOf(callable);
  if (auto fits =
          [&](Method method) {
            return call.signature && takesSameArguments(method.die, *call.signature);
          };
      methods.size() > 1 && llvm::any_of(methods, fits))
    std::erase_if(methods, std::not_fn(fits));

  Body body;
  if (callable.kind == Kind::Lambda)
    body.function = lambdaOf(callable.die);
  else
    body.function.name = typeNameOf(callable.die) + "::operator()";
  Die copy = inlinedCopy(invoker, methods);
  if (!copy && methods.size() != 1) {
    if (callable.kind != Kind::Lambda)
      for (Method method : methods)
        body.candidates.push_back(functionOf(method.die));
    return body;
  }
  if (!copy && invoker)
    copy = outOfLineCopy(runtime, *image, *invoker.getDwarfUnit(), methods[0].die);
  if (!copy) {
    image = methods[0].image;
    copy = outOfLineCopy(runtime, *image, *methods[0].die.getDwarfUnit(), methods[0].die);
  }
  Die method = copy ? copy : methods[0].die;
  if (callable.kind != Kind::Lambda)
    body.function = functionOf(method);
  else if (body.function.name.ends_with("lambda") && !linkageNameOf(method).empty())
    body.function.name = describeDemangled(demangledName(linkageNameOf(method)));
  body.signature = signatureOf(method);
  std::optional<FileAddress> entry = entryOf(copy);
  // The linker may have kept another unit's copy.
  if (llvm::StringRef name = linkageNameOf(method); !entry && !name.empty())
    if (std::optional<Symbol> symbol = image->module().symbols().named(name);
        symbol && lineOf(image->module().debugInfo().functionAt(symbol->address)) == lineOf(method))
      entry = symbol->address;
  if (entry)
    body.function.address = image->toProcess(*entry);
  return body;
}

Code findCode(Runtime &runtime, Address address) {
  if (!runtime.program.isCode(address))
    fail("{0} is not code: the value is not initialised, or is damaged", hex(address));
  Image &image = *runtime.program.imageAt(address);
  Code code{.image = &image};
  std::vector<Symbol> symbols = distinctSymbolsAt(image, address);
  if (symbols.size() > 1) {
    for (const Symbol &symbol : symbols)
      code.candidates.push_back(describeFunction(image, symbol));
    code.missing = foldedNote(symbols.size());
  } else if (symbols.size() == 1) {
    code.die = definitionOf(image, symbols[0]);
    code.function = describeFunction(image, symbols[0]);
  } else if (Die die = image.functionAt(address); entryOf(die) == image.toFile(address)) {
    code.die = die;
    code.function = functionOf(die);
  }
  if (!code.die && code.missing.empty())
    code.missing = missingDebugInformation(image);
  code.function.address = address;
  return code;
}

} // namespace

const Code &codeAt(Runtime &runtime, Address address) {
  address = runtime.program.throughStub(address);
  return cached(runtime.code, address, [&] { return findCode(runtime, address); });
}

std::vector<Symbol> distinctSymbolsAt(Image &image, Address address) {
  // The function's unit is nearly always wanted next, so it is parsed in place of waiting.
  if (image.isUsable() && image.module().symbols().isBusy())
    image.functionAt(address);
  std::vector<Symbol> symbols = image.symbolsAt(address);
  if (symbols.size() <= 1)
    return symbols;
  // A C library gives one function several names: puts and _IO_puts.
  auto isAlias = [](const Symbol &symbol) {
    return symbol.name.starts_with("_") && !symbol.name.starts_with("_Z") &&
           !describeBlockSymbol(symbol.name);
  };
  if (!llvm::all_of(symbols, isAlias))
    std::erase_if(symbols, isAlias);
  std::set<std::string> destructors;
  std::erase_if(symbols, [&](const Symbol &symbol) {
    std::string name = demangledName(symbol.name);
    return symbol.name.ends_with(".localalias") ||
           (name.find("::~") != std::string::npos && !destructors.insert(name).second);
  });
  return symbols;
}

Die definitionOf(Image &image, const Symbol &symbol) {
  Die die = image.module().debugInfo().functionAt(symbol.address);
  bool isAlone = distinctSymbolsAt(image, image.toProcess(symbol.address)).size() == 1;
  if (die && (isAlone || isNamedBy(die, symbol)))
    return die;
  // Code outside every unit has no debug information, and searching would only parse them all.
  if (isAlone && !image.module().debugInfo().unitAt(symbol.address))
    return {};
  return findByName(image, symbol);
}

Function describeFunction(Image &image, const Symbol &symbol) {
  Die die = definitionOf(image, symbol);
  Function function = die ? functionOf(die) : Function();
  // A C library defines `puts` as `_IO_puts`.
  if (function.name.empty() || function.name == "lambda" ||
      (function.name[0] == '_' && !symbol.name.starts_with("_")))
    function.name =
        describeBlockSymbol(symbol.name).value_or(describeDemangled(demangledName(symbol.name)));
  function.address = image.toProcess(symbol.address);
  return function;
}

std::string missingDebugInformation(const Image &image) {
  return format(
      "its code in {0} has no debug information, so its line and anything that it captures "
      "are not known. Build it with -g",
      image.name);
}

std::string foldedNote(size_t count) {
  return format("identical code folding has merged {0} functions, and nothing tells which this is. "
                "Link with --icf=none, and give GCC -fno-ipa-icf",
                count);
}

Die enclosingFunction(const CxxType &lambda) {
  if (Die parent = parentOf(lambda.die); parent && parent.getTag() == DW_TAG_subprogram)
    return parent;
  // Clang puts a lambda that its function returns as `auto` outside that function. The symbol of
  // its operator() still begins with the function's.
  llvm::DWARFUnit &unit = *lambda.die.getDwarfUnit();
  for (Die method : childrenOf(lambda.die, DW_TAG_subprogram)) {
    llvm::StringRef name = linkageNameOf(outOfLineCopy(lambda.runtime, lambda.image, unit, method));
    if (!name.consume_front("_ZZ"))
      continue;
    for (size_t end = name.rfind('E'); end != llvm::StringRef::npos; end = name.rfind('E', end))
      for (Die function : lambda.image.module().debugInfo().functionsNamed(
               unit, "_Z" + name.take_front(end).str()))
        if (!hasAttribute(function, DW_AT_declaration))
          return function;
  }
  return {};
}

const Body &bodyOf(const CxxType &callable, const Call &call) {
  return cached(callable.runtime.bodies, {callable.die.getDebugInfoEntry(), call.invoker},
                [&] { return findBody(callable, call); });
}

} // namespace closure::cxx

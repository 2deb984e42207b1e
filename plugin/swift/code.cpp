#include "swift/code.h"

#include "debuginfo/die.h"
#include "debuginfo/line_table.h"
#include "swift/runtime.h"
#include "swift/signature.h"

#include <llvm/Support/Regex.h>

namespace closure::swift {
namespace {

using namespace llvm::dwarf;

/// How the optimiser changed one parameter, as a specialised function's name records it.
enum Change : uint16_t {
  PropagatedFunction = 0,
  PropagatedClosure = 5,
  BoxToValue = 6,
  BoxToStack = 7,
  OwnedToGuaranteed = 1 << 7,
  GuaranteedToOwned = 1 << 9,
};

bool isClosure(const Tree &entity) { return entity.is("ExplicitClosure", "ImplicitClosure"); }

/// Cuts the endings that name an entry point of a function rather than the function itself.
llvm::StringRef withoutEntryPoint(llvm::StringRef symbol) {
  symbol = symbol.split('.').first;
  for (const char *ending : {"Tu", "TA", "To"})
    symbol.consume_back(ending);
  // One part of an async function: TQ0_, TY1_ and so on.
  llvm::StringRef stem = symbol;
  if (!stem.consume_back("_"))
    return symbol;
  stem = stem.rtrim("0123456789");
  return stem.consume_back("TQ") || stem.consume_back("TY") ? stem : symbol;
}

/// The entry that lists the most parameters. An async body has some that list none.
Die bestEntry(llvm::ArrayRef<Die> entries) {
  Die best;
  auto merit = [](Die die) {
    return std::tuple(!hasAttribute(die, DW_AT_declaration), lineOf(die) != 0,
                      childrenOf(die, DW_TAG_formal_parameter).size());
  };
  for (Die entry : entries)
    if (Die die = originOf(entry); !best || merit(die) > merit(best))
      best = die;
  return best;
}

/// Notes what specialisation did to the parameters. For a thunk that was specialised for one
/// function, returns that function's symbol.
std::string readChanges(const Tree &global, Code &code) {
  std::string propagated;
  for (const Tree &attribute : global.children) {
    if (!attribute.is("FunctionSignatureSpecialization"))
      continue;
    for (const Tree &parameter : attribute.children) {
      if (!parameter.is("FunctionSignatureSpecializationParam") || parameter.children.empty())
        continue;
      uint64_t change = parameter[0].index;
      if ((change == PropagatedFunction || change == PropagatedClosure) &&
          parameter.children.size() > 1)
        propagated = parameter[1].text;
      if (change == BoxToValue)
        code.hasCopiedVariable = true;
      else if (change != BoxToStack && change != OwnedToGuaranteed && change != GuaranteedToOwned)
        code.hasRewrittenParameters = true;
    }
  }
  return propagated;
}

/// A closure's symbol starts with that of the function around it. The variables of an async
/// function are spread over its parts, so no one entry has them all.
Die enclosingFunction(Runtime &runtime, DebugInfo &debugInfo, llvm::DWARFUnit &unit,
                      llvm::StringRef name) {
  while (!(name = name.drop_back()).empty()) {
    Die die = bestEntry(debugInfo.functionsNamed(unit, name));
    if (lineOf(die) == 0)
      continue;
    return runtime.demangler.symbol(name).find("AsyncAnnotation") ? Die() : die;
  }
  return {};
}

/// A specialisation may have no entry of its own, or an empty one. Its symbol starts with that of
/// the function that it was made from, which has the same captures.
void useUnspecialised(Runtime &runtime, DebugInfo &debugInfo, llvm::DWARFUnit &unit,
                      llvm::StringRef name, Code &code) {
  const Tree &global = runtime.demangler.symbol(name);
  while (!(name = name.drop_back()).empty()) {
    Die die = bestEntry(debugInfo.functionsNamed(unit, name));
    if (lineOf(die) == 0)
      continue;
    const Tree &original = runtime.demangler.symbol(name);
    if (original.last() != global.last())
      return;
    code.body = die;
    for (const Tree &attribute : global.children)
      if (attribute.isA("GenericSpecialization") &&
          !llvm::is_contained(original.children, attribute))
        code.specialisation = &attribute;
    return;
  }
}

std::string displayName(Runtime &runtime, llvm::StringRef symbol) {
  std::string text = runtime.demangler.display(symbol);
  llvm::StringRef name = text;
  while (name.consume_front("specialized "))
    ;
  // The demangler numbers nested functions too, as in `next #1 ()`.
  static const llvm::Regex numbered(" #[0-9]+ (@[A-Za-z]+ )*([(<])");
  std::string plain = name.str();
  while (numbered.match(plain))
    plain = numbered.sub("\\2", plain);
  // A macro names what it declares with a whole symbol.
  static const llvm::Regex generated(R"(\$s[A-Za-z0-9_]+fMu[0-9]*_(@[A-Za-z]+ )*)");
  while (generated.match(plain))
    plain = generated.sub("<made by a macro>", plain);
  return plain;
}

Code codeOfSymbol(Runtime &runtime, Image &image, const Symbol &symbol, Address entry) {
  if (!Demangler::isMangled(symbol.name)) {
    Code code{.description = symbol.name.str(),
              .isForwarder = false,
              .function = {.name = symbol.name.str(), .address = entry}};
    setDeclaration(code.function, image.functionAt(entry));
    return code;
  }
  llvm::StringRef name = symbol.name.split('.').first;
  Code code =
      codeNamed(runtime, image, image.module().debugInfo().unitAt(image.toFile(entry)), name);
  // The part that an async one resumes in has its own suffix last, as in `TA.20TQ0_`.
  code.isForwarder = name.ends_with("TA") && !symbol.name.ends_with("_");
  code.description = runtime.demangler.display(name);
  // An autoclosure declares no line, and its code may have none. The place that makes it has.
  for (const llvm::DWARFAddressRange &range : rangesOf(code.enclosing)) {
    Address start = image.toProcess(FileAddress{range.LowPC});
    if (auto maker = abi::instructionTaking(
            runtime.program.constantsAt(start).take_front(range.HighPC - range.LowPC), start,
            entry))
      setLineAt(code.function, code.enclosing, image.toFile(*maker));
  }
  return code;
}

/// The code that the record of an async function points to, or zero.
Address asyncEntry(Program &program, Address pointer) {
  Address entry = pointer + program.memory.tryRead<int32_t>(pointer).value_or(0);
  return program.imageAt(entry) == program.imageAt(pointer) && program.isCode(entry) ? entry : 0;
}

Code readCode(Runtime &runtime, Address pointer) {
  Program &program = runtime.program;
  Address entry = program.throughStub(pointer);
  Image *image = program.imageAt(entry);
  if (image && !program.isCode(entry))
    entry = asyncEntry(program, pointer);
  if (!image || entry == 0)
    fail("{0} is not the address of a function: the value is not initialised, or damaged",
         hex(pointer));

  std::vector<Code> codes;
  for (const Symbol &symbol : image->symbolsAt(entry))
    codes.push_back(codeOfSymbol(runtime, *image, symbol, entry));
  if (codes.empty() && image->module().symbols().containing(image->toFile(entry)))
    fail("{0} is in the middle of a function: the value is not initialised, or damaged",
         hex(pointer));
  auto agrees = [&](const Code &other) {
    return other.isThunk == codes[0].isThunk && other.function.name == codes[0].function.name;
  };
  Code code;
  if (codes.empty()) {
    code.missing =
        image->name + " has no symbols, so the body and the captures' names are not known";
  } else if (llvm::all_of(codes, agrees)) {
    code = std::move(codes[0]);
  } else {
    code.missing = "the linker folded several functions into one, so it may be any of them";
    for (const Code &candidate : codes)
      code.candidates.push_back(candidate.function);
  }
  code.entry = entry;
  return code;
}

} // namespace

const Tree *Code::type() const {
  if (!entity || !(isClosure(*entity) || entity->is("Function")))
    return nullptr;
  const Tree *last = &entity->last();
  if (last->is("DependentGenericType"))
    last = &last->last();
  return isFunctionTree(*last) ? last : nullptr;
}

bool Code::isNonEscaping() const {
  return type() && isClosure(*entity) && type()->is("NoEscapeFunctionType", "AutoClosureType");
}

bool Code::isLocal() const {
  return entity &&
         (isClosure(*entity) || (entity->is("Function") && (*entity)[1].is("LocalDeclName")));
}

bool Code::isAutoclosure() const {
  return body && entity->is("ImplicitClosure") && lineOf(body) == 0;
}

bool Code::isBoundMethod() const {
  return entity && entity->is("ImplicitClosure") && (*entity)[0].is("ImplicitClosure");
}

bool Code::isInToolchain() const {
  const Tree *module = entity && function.line == 0 ? entity->find("Module") : nullptr;
  return module && llvm::is_contained<llvm::StringRef>(
                       {"Swift", "_Concurrency", "_StringProcessing", "Synchronization",
                        "Observation", "Distributed", "Dispatch", "Foundation",
                        "FoundationEssentials", "FoundationInternationalization",
                        "FoundationNetworking", "FoundationXML", "Testing", "XCTest"},
                       module->text);
}

Code codeNamed(Runtime &runtime, Image &image, llvm::DWARFUnit *unit, llvm::StringRef symbol) {
  Nested nested(runtime.nesting);
  llvm::StringRef name = withoutEntryPoint(symbol);
  const Tree &global = runtime.demangler.symbol(name);
  Code code{.entity = &global.last()};
  if (code.entity->is("Static"))
    code.entity = &(*code.entity)[0];
  std::string propagated = readChanges(global, code);
  if (code.entity->isA("ReabstractionThunk")) {
    if (Demangler::isMangled(propagated))
      return codeNamed(runtime, image, unit, propagated);
    return {.isThunk = true,
            .hasLeadingWords = code.entity->child("DependentGenericSignature") ||
                               code.entity->find("ImplErasedIsolation"),
            .missing = "this is a thunk, and the closure that it wraps cannot be found"};
  }
  code.function.name = displayName(runtime, name);

  DebugInfo &debugInfo = image.module().debugInfo();
  if (unit)
    code.body = bestEntry(debugInfo.functionsNamed(*unit, name));
  if (std::optional<Symbol> own = image.module().symbols().named(name)) {
    code.function.address = image.toProcess(own->address);
    if (Die die = code.body ? Die() : debugInfo.functionAt(own->address);
        linkageNameOf(die) == name)
      code.body = bestEntry(die);
  }
  if (unit && global.children.size() > 1 && childrenOf(code.body, DW_TAG_formal_parameter).empty())
    useUnspecialised(runtime, debugInfo, *unit, name, code);
  if (!code.body && code.isInToolchain()) {
    code.missing = "Swift's own libraries record no lines, and no names for captures";
    return code;
  }
  if (!code.body) {
    code.missing = unit ? "the compiler kept no debug information for this body, so its line and "
                          "the captures' names are not known"
                        : image.name + " has no debug information for this body: build it with -g "
                                       "to see its line and the captures' names";
    return code;
  }
  code.isOptimised = flagOf(code.body, DW_AT_APPLE_optimized) ||
                     flagOf(code.body.getDwarfUnit()->getUnitDIE(), DW_AT_APPLE_optimized);
  setDeclaration(code.function, code.body);
  if (code.isAutoclosure() && !code.isOptimised) {
    setLineAt(code.function, code.body, FileAddress{});
    code.enclosing = enclosingFunction(runtime, debugInfo, *code.body.getDwarfUnit(), name);
  }
  return code;
}

const Code &codeAt(Runtime &runtime, Address pointer) {
  return cached(runtime.codes, pointer, [&] { return readCode(runtime, pointer); });
}

const Code *tryCodeAt(Runtime &runtime, Address pointer) {
  return attempt([&] { return &codeAt(runtime, pointer); }).value_or(nullptr);
}

const Code *methodCalledBy(Runtime &runtime, const Code &code, Address receiver) {
  Program &program = runtime.program;
  if (!code.isBoundMethod() || !code.body || code.isOptimised || !code.function.address ||
      !code.type())
    return nullptr;
  Address start = *code.function.address;
  abi::Calls calls = abi::possibleCalls(program.codeOf(start), start);
  std::optional<HeapObject> object = attempt([&] { return readObject(runtime, receiver); });
  if (object && object->metadata->isClass())
    for (uint64_t offset : calls.tableOffsets)
      calls.targets.push_back(
          runtime.memory.tryRead<Address>(*object->object.metadata + offset).value_or(0));

  const Code *method = nullptr;
  for (Address target : calls.targets) {
    const Code *callee = tryCodeAt(runtime, target);
    if (!callee || !callee->type() || callee->isLocal() || *callee->type() != *code.type())
      continue;
    if (method && method->entry != callee->entry)
      return nullptr;
    method = callee;
  }
  return method;
}

} // namespace closure::swift

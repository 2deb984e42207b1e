#include "cxx/coroutines.h"

#include "core/words.h"
#include "cxx/callables.h"
#include "cxx/runtime.h"
#include "cxx/spelling.h"
#include "cxx/spent.h"
#include "cxx/values.h"

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/Regex.h>

namespace closure::cxx {
namespace {

using namespace llvm::dwarf;

/// How every frame begins. `resume` is zero once the coroutine has finished.
struct FrameHeader {
  Address resume;
  Address destroy;
};

struct FrameVariable {
  Field field;
  bool isLocal = false;
};

struct FrameLayout {
  TypeRef type = nullptr;
  std::vector<FrameVariable> variables;
};

bool isDestroyFunction(Program &program, Address address) {
  Image *image = program.imageAt(address);
  return image && image->isUsable() &&
         llvm::any_of(image->symbolsAt(address), [](const Symbol &symbol) {
           return symbol.name.contains(".destroy") || symbol.name.contains(".cleanup");
         });
}

/// GCC puts the parameters first, and appends two numbers to each local's name.
FrameLayout gnuLayout(TypeRef frame) {
  static const llvm::Regex local("^(.+)_[0-9]+_[0-9]+$");
  static const llvm::Regex temporary("^(Is|Fs|(Aw|Yd|T)[0-9]+|D[._][0-9]+|_D.*|__for_.*)$");
  FrameLayout layout{frame};
  bool isLocal = false;
  for (Field field : frame->fields()) {
    isLocal |= field.name == "_Coro_resume_index";
    llvm::SmallVector<llvm::StringRef> parts;
    if (isLocal && local.match(field.name, &parts))
      field.name = parts[1].str();
    if (field.name == "_Coro_promise" || field.name == "_Coro_this")
      field.name.erase(0, std::strlen("_Coro_"));
    if (!field.name.starts_with("_Coro_") && !field.name.empty() &&
        !(isLocal && temporary.match(field.name)))
      layout.variables.push_back({field, isLocal});
  }
  return layout;
}

/// Clang invents a name for each member that is no variable's.
FrameLayout llvmLayout(TypeRef frame, Die function) {
  llvm::StringMap<bool> isLocal;
  forEachVariable(function, [&](Die variable) {
    isLocal[nameOf(variable)] = variable.getTag() == DW_TAG_variable;
  });
  FrameLayout layout{frame};
  for (Field field : frame->fields()) {
    if (field.name == "__promise") {
      field.name = "promise";
      layout.variables.push_back({field});
    } else if (auto found = isLocal.find(field.name);
               found != isLocal.end() && !field.name.starts_with("__")) {
      layout.variables.push_back({field, found->second});
    }
  }
  return layout;
}

FrameLayout layoutOf(Runtime &runtime, const Code &code) {
  FrameLayout layout;
  forEachVariable(code.die, [&](Die variable) {
    if (layout.type)
      return;
    if (nameOf(variable) == "frame_ptr")
      layout = gnuLayout(runtime.type(*code.image, typeOf(variable))->target());
    else if (nameOf(variable) == "__coro_frame")
      layout = llvmLayout(runtime.type(*code.image, typeOf(variable)), code.die);
  });
  return layout;
}

/// GCC's resume function has no line, but its frame is named after the function that starts it.
Function coroutineOf(const Code &code, const FrameLayout &layout) {
  Function function = code.function;
  llvm::StringRef frame = layout.type ? nameOf(layout.type->die) : "";
  if (frame.consume_back(".Frame")) {
    std::optional<Symbol> ramp = code.image->module().symbols().named(frame);
    if (ramp)
      function = describeFunction(*code.image, *ramp);
    if (function.line == 0)
      setDeclaration(function, layout.type->die);
  }
  function.address = code.function.address;
  return function;
}

/// A promise with its own `operator delete` may pool its frames as they are. Asio's overwrites
/// their first byte.
bool mayKeepDestroyedFrames(const CxxType &promise) {
  Nested nested(promise.runtime.depth);
  if (llvm::StringRef(promise.templateName()).contains("asio::detail::"))
    return false;
  return !promise.definition() ||
         llvm::any_of(childrenOf(promise.definition()->die, DW_TAG_subprogram),
                      [](Die method) { return nameOf(method) == "operator delete"; }) ||
         llvm::any_of(promise.fields(), [](const Field &base) {
           return base.isBase && base.type && mayKeepDestroyedFrames(*base.type);
         });
}

Node frameNode(Runtime &runtime, Address address, FrameHeader header) {
  const Code *code = &codeAt(runtime, header.resume ? header.resume : header.destroy);
  if (!code->die && codeAt(runtime, header.destroy).die)
    code = &codeAt(runtime, header.destroy);
  FrameLayout layout = layoutOf(runtime, *code);
  Closure closure = closureOf(*code, "c++");
  closure.function = coroutineOf(*code, layout);
  closure.entry = closure.function.address =
      header.resume ? std::optional(header.resume) : std::nullopt;
  closure.context = {
      .address = address, .kind = "coroutine frame", .storage = runtime.program.storageOf(address)};
  if (layout.type)
    closure.context->size = layout.type->extent().size;
  else if (code->die)
    closure.notes.emplace_back("the debug information does not describe its frame. Build with -O0");
  std::vector<Slot> slots;
  bool hasLocals = false;
  for (const auto &[field, isLocal] : layout.variables)
    if (header.resume || !isLocal) {
      slots.push_back(slotOf(field, Place::at(address)));
      hasLocals |= isLocal;
    }
  if (!header.resume)
    closure.notes.emplace_back("it has finished, and its locals are gone");
  else if (hasLocals)
    closure.notes.emplace_back("a local that is not in scope where it is suspended holds junk");
  uint64_t size = closure.context->size.value_or(sizeof header);
  Node node = closureNode(std::move(closure), parseSignature("void ()"));
  node.setChildren(Shape::Captures, asCaptures(std::move(slots)));
  node.identity = {address, code};
  node.explain = [=, name = node.value.closure->function.name](Sketch &sketch) {
    sketch.region("coroutine frame", address, size);
    sketch.word(Place::at(address), "resume", header.resume ? name : "finished");
    sketch.word(Place::at(address + wordSize), "destroy", name);
  };
  return node;
}

} // namespace

std::optional<Node> coroutineFrameAt(Runtime &runtime, Address address) {
  std::optional<FrameHeader> header = runtime.memory.tryRead<FrameHeader>(address);
  if (!header || !isDestroyFunction(runtime.program, header->destroy))
    return std::nullopt;
  return frameNode(runtime, address, *header);
}

std::optional<ObjectKind> coroutineKindAt(Runtime &runtime, Address address, Site &site) {
  std::optional<FrameHeader> header = runtime.memory.tryRead<FrameHeader>(address);
  if (!header || !isDestroyFunction(runtime.program, header->destroy))
    return std::nullopt;
  const Code &code = codeAt(runtime, header->resume);
  FrameLayout layout = layoutOf(runtime, code);
  auto promise = llvm::find_if(layout.variables, [](const FrameVariable &variable) {
    return variable.field.name == "promise" && variable.field.type;
  });
  if (promise == layout.variables.end() || mayKeepDestroyedFrames(*promise->field.type))
    return std::nullopt;
  site = {coroutineOf(code, layout)};
  // Only the promise and the parameters last as long as the frame.
  References lasting{.isPartial = true};
  for (const auto &[field, isLocal] : layout.variables)
    if (!isLocal && field.type && field.unavailable.empty())
      lasting.include(field.type->references(), field.offset, field.name);
  ObjectKind kind{.type = "coroutine frame", .size = layout.type->extent().size, .site = &site};
  // A coroutine may outlive what a parameter refers to, once it has no more use for it.
  spareIf([](Address, Tracer &) { return true; }, lasting);
  kind.references = std::move(lasting);
  return kind;
}

Node coroutineNode(const CxxType &type, const Place &place, Reader &reader) {
  Address address = place.word(reader.memory);
  if (address == 0)
    return Node::leaf("nullptr");
  Node node = frameNode(type.runtime, address, reader.memory.read<FrameHeader>(address));
  node.explainFirst([=](Sketch &sketch) { sketch.word(place, "frame", hex(address)); });
  return node;
}

} // namespace closure::cxx

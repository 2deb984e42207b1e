#include "host/roots.h"

#include "core/cached.h"
#include "debuginfo/die.h"
#include "host/lldb_frame.h"
#include "host/thread_locals.h"

#include <lldb/API/SBDebugger.h>
#include <lldb/API/SBLineEntry.h>
#include <lldb/API/SBThread.h>

namespace closure {
namespace {

void forEachThread(lldb::SBProcess &process, llvm::function_ref<void(lldb::SBThread &)> visit) {
  for (uint32_t index = 0, count = process.GetNumThreads(); index < count; ++index) {
    checkInterrupt(process.GetTarget().GetDebugger());
    lldb::SBThread thread = process.GetThreadAtIndex(index);
    visit(thread);
  }
}

std::string describeFrame(Debuggee &debuggee, lldb::SBFrame &frame) {
  return format("{0}, frame {1} of thread {2}",
                debuggee.languages.symbolNameAt(frame.GetPC() - (frame.GetFrameID() > 0)),
                frame.GetFrameID(), frame.GetThread().GetIndexID());
}

} // namespace

std::vector<lldb::SBFrame> framesOf(lldb::SBThread &thread) {
  std::vector<lldb::SBFrame> frames;
  for (lldb::SBFrame frame; frames.size() < Roots::maxFrames &&
                            (frame = thread.GetFrameAtIndex(frames.size())).IsValid();)
    frames.push_back(frame);
  return frames;
}

bool isSystemLibrary(const Image &image) {
  constexpr std::array prefixes{"libc.so", "ld-linux",    "libm.so",      "libstdc++.so",
                                "libc++",  "libgcc_s.so", "libunwind.so", "linux-vdso"};
  return llvm::any_of(prefixes, [&](const char *prefix) { return image.name.starts_with(prefix); });
}

const Roots::ImageData &Roots::dataOf(Image &image) {
  return cached(images, &image, [&] {
    if (isSystemLibrary(image) || !image.isUsable())
      return ImageData();
    return ImageData{{image.section(".data"), image.section(".bss")},
                     !image.module().debugInfo().isEmpty()};
  });
}

void Roots::addVariables(lldb::SBFrame &frame, std::vector<heap::RootVariable> &variables) {
  Image *image = debuggee.program.imageAt(frame.GetPC());
  if (!image || !dataOf(*image).hasDebugInfo)
    return;
  LldbFrame machineFrame(frame);
  Scope scope(debuggee.program, machineFrame);
  SourceLanguage *language = debuggee.languages.readerOf(scope.function);
  if (!language)
    return;
  // In C a variable is in scope from the start of its block, before it holds anything.
  bool isSwift = languageOf(scope.function) == llvm::dwarf::DW_LANG_Swift;
  uint32_t line = isSwift ? UINT32_MAX : frame.GetLineEntry().GetLine();
  for (Die die : scope.variables()) {
    if (die.getTag() == llvm::dwarf::DW_TAG_variable && lineOf(die) >= line)
      continue;
    Slot slot = language->variable(scope, die);
    if (!slot.unavailable.empty() || !slot.type || slot.type->references().empty())
      continue;
    variables.push_back({{"stack", slot.name, describeFrame(debuggee, frame)}, std::move(slot)});
  }
}

void Roots::addThreadLocals(Image &image, std::vector<heap::RootVariable> &variables) {
  ThreadLocals locals(debuggee.program, debuggee.languages, image);
  if (locals.isEmpty())
    return;
  forEachThread(debuggee.process, [&](lldb::SBThread &thread) {
    Address pointer = 0;
    if (!LldbFrame(thread.GetFrameAtIndex(0)).readRegister(abi::threadPointer, bytesOf(pointer)))
      return;
    for (Slot &slot : locals.of(pointer))
      if (!slot.type->references().empty())
        variables.push_back({{"thread-local", slot.name, format("thread {0}", thread.GetIndexID())},
                             std::move(slot)});
  });
}

std::vector<heap::RootVariable> Roots::frameVariables() {
  std::vector<heap::RootVariable> variables;
  // Before the frames, which may have references to them.
  for (Image &image : debuggee.program.images())
    if (dataOf(image).hasDebugInfo)
      attempt([&] {
        addThreadLocals(image, variables);
        return true;
      });
  forEachThread(debuggee.process, [&](lldb::SBThread &thread) {
    std::vector<lldb::SBFrame> frames = framesOf(thread);
    // Outermost first, so that a variable has its own name and not that of a reference to it.
    for (lldb::SBFrame &frame : llvm::reverse(frames))
      attempt([&] {
        addVariables(frame, variables);
        return true;
      });
  });
  return variables;
}

std::optional<heap::RootVariable> Roots::globalAt(Address address, bool pointsOutOfFiles) {
  Image *image = debuggee.program.imageAt(address);
  if (!image || lastSymbol.contains(address))
    return std::nullopt;
  const ImageData &data = dataOf(*image);
  if (!(data.sections[0].contains(address) || data.sections[1].contains(address)) ||
      !(pointsOutOfFiles || data.hasDebugInfo))
    return std::nullopt;
  std::optional<Symbol> symbol = image->module().symbols().containing(image->toFile(address));
  if (!symbol)
    return std::nullopt;
  // Each may have a compile unit to be parsed.
  checkInterrupt(debuggee.process.GetTarget().GetDebugger());
  lastSymbol = {image->toProcess(symbol->address),
                image->toProcess(symbol->address) + symbol->size};
  std::optional<Slot> slot = attempt([&] {
                               return debuggee.languages.ask([&](SourceLanguage &language) {
                                 return language.global(*image, *symbol);
                               });
                             }).value_or(std::nullopt);
  if (!slot)
    return std::nullopt;
  return heap::RootVariable{{"global", slot->name}, std::move(*slot)};
}

std::vector<heap::RootRegister> Roots::registers() {
  std::vector<heap::RootRegister> result;
  forEachThread(debuggee.process, [&](lldb::SBThread &thread) {
    LldbFrame frame(thread.GetFrameAtIndex(0));
    for (uint8_t number = 0; number < static_cast<uint8_t>(abi::programCounter); ++number)
      if (uint64_t value = 0; frame.readRegister(Register{number}, bytesOf(value)))
        result.push_back(
            {{"register", abi::nameOf(Register{number}), format("thread {0}", thread.GetIndexID())},
             value,
             abi::isPreserved(Register{number})});
  });
  return result;
}

heap::Root Roots::nameOf(Address address) {
  if (Image *image = debuggee.program.imageAt(address))
    return {"global", debuggee.languages.symbolNameAt(address), image->name};
  std::optional<Address> stackPointer = debuggee.uncached.stackPointerFor(address);
  heap::Root root{stackPointer ? "stack" : "memory", hex(address)};
  forEachThread(debuggee.process, [&](lldb::SBThread &thread) {
    if (thread.GetFrameAtIndex(0).GetSP() != stackPointer)
      return;
    root.place = format("thread {0}", thread.GetIndexID());
    for (uint32_t index = 0; index < maxFrames; ++index) {
      lldb::SBFrame frame = thread.GetFrameAtIndex(index);
      if (frame.IsValid() && frame.GetCFA() > address) {
        root.place = describeFrame(debuggee, frame);
        return;
      }
    }
  });
  return root;
}

} // namespace closure

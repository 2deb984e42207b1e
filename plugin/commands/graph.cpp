#include "commands/heap_command.h"
#include "core/tree.h"
#include "heap/cycles.h"
#include "heap/why.h"
#include "render/dot.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Program.h>

namespace closure {
namespace {

void writeFile(llvm::StringRef path, llvm::StringRef content) {
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream &stream) {
    stream << content;
    return llvm::Error::success();
  });
  if (error)
    fail("cannot write {0}. Choose another place with --output", llvm::toString(std::move(error)));
}

/// Graphviz writes to a file of our own, so that a failure leaves the user's file as it was.
std::string drawn(const std::string &dot, llvm::StringRef kind) {
  constexpr unsigned patienceInSeconds = 30;
  llvm::ErrorOr<std::string> program = llvm::sys::findProgramByName("dot");
  if (!program)
    fail("Graphviz's `dot` is not on PATH. Install the package graphviz, or write a .dot file");
  llvm::SmallString<128> source;
  llvm::SmallString<128> image;
  std::error_code error = llvm::sys::fs::createTemporaryFile("lldb-closure", "dot", source);
  llvm::FileRemover sourceRemover(source);
  error = error ? error : llvm::sys::fs::createTemporaryFile("lldb-closure", kind, image);
  llvm::FileRemover imageRemover(image);
  if (error)
    fail("cannot make a temporary file: {0}. Write a .dot file instead", error.message());
  writeFile(source, dot);
  int status = llvm::sys::ExecuteAndWait(*program, {*program, "-T", kind}, std::nullopt,
                                         {source.str(), image.str(), ""}, patienceInSeconds);
  auto content = llvm::MemoryBuffer::getFile(image);
  if (status != 0 || !content)
    fail("Graphviz's `dot` failed, or took more than {0} seconds. Draw less with --depth, or write "
         "a .dot file",
         patienceInSeconds);
  return (*content)->getBuffer().str();
}

class Graph final : public InspectingCommand {
  void declare(Options &options) override {
    options.subjects(subjects);
    declareLimits(options);
    options.value("-o,--output", "FILE", output, "Write to this .dot, .svg or .png file");
    options.flag("--why", drawsHolders, "Draw what keeps WHAT alive, in place of what it holds");
  }

  std::string inspect(Session &session, Finder &finder) override {
    llvm::SmallString<128> path;
    llvm::sys::fs::expand_tilde(output.value_or(""), path);
    std::string ending = llvm::sys::path::extension(path).lower();
    if (!llvm::is_contained({".dot", ".svg", ".png"}, ending))
      fail(
          "say where to put the picture with --output, and a name that ends in .dot, .svg or .png");
    std::string dot = picture(session, finder);
    writeFile(path, ending == ".dot" ? dot : drawn(dot, ending.substr(1)));
    Lines lines(false);
    lines.add(0, {"Wrote " + std::string(path)});
    return lines.take();
  }

  std::string picture(Session &session, Finder &finder) const {
    if (!subjects.empty() && !drawsHolders)
      return renderDot(decode(finder.find(onlySubject()), finder.reader));
    ProcessSpace space(session.debuggee());
    if (drawsHolders)
      return renderDot(heap::findHolders(space, finder.goal(onlySubject()), defaultPathCount));
    return renderDot(heap::findCycles(space));
  }

  std::optional<std::string> output;
  bool drawsHolders = false;
};

} // namespace

const CommandInfo graphCommand{
    "graph", "Draw a closure's captures, what keeps something alive, or with no WHAT the cycles.",
    "closure graph [--why] [-D N] [WHAT] --output FILE",
    R"(  (lldb) closure graph --output cycles.svg
  (lldb) closure graph tick --output tick.png
  (lldb) closure graph --why socket --output socket.dot
)",
    makeCommand<Graph>};

} // namespace closure

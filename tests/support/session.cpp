#include "support/session.h"

#include "support/paths.h"

#include <llvm/ADT/StringRef.h>

#include <stdexcept>

namespace live {
namespace {

/// The number that follows `label` in LLDB's output, or zero.
int numberAfter(llvm::StringRef label, llvm::StringRef text) {
  llvm::StringRef rest = text.split(label).second;
  int number = 0;
  return rest.consumeInteger(10, number) ? 0 : number;
}

} // namespace

Session::Session(const Program &program, const Environment &environment)
    : lldb(environment), folder(build(program)), markers(readMarkers(program)) {
  lldb.output("target create " + quote(folder / program.executable));
}

void Session::runTo(const std::string &marker) {
  if (!this->marker(marker).isStop)
    throw std::runtime_error("'" + marker + "' marks a line and not a stop");
  if (position == marker)
    return;
  bool isAhead = !position.empty() && !passed.contains(marker);
  position.clear();
  if (isAhead)
    lldb.output("process continue");
  else
    launch();
  for (std::string hit = markerHit(marker); hit != marker; hit = markerHit(marker))
    lldb.output("process continue");
  position = marker;
}

void Session::runToSymbol(const std::string &symbol) {
  position.clear();
  int number = numberAfter("Breakpoint ", lldb.output("breakpoint set --name " + quote(symbol)));
  launch();
  while (numberAfter("stop reason = breakpoint ", lldb.output("thread info")) != number)
    lldb.output("process continue");
  lldb.output("breakpoint delete " + std::to_string(number));
}

std::string Session::move(const std::string &command) {
  position.clear();
  return lldb.output(command);
}

const Marker &Session::marker(const std::string &name) const {
  auto found = markers.find(name);
  if (found == markers.end())
    throw std::runtime_error("the fixture has no marker '" + name + "'");
  return found->second;
}

std::string Session::printed() const { return readFile(lldb.folder() / "stdout"); }

void Session::launch() {
  // There may be no process to kill.
  lldb.run("process kill");
  if (stops.empty())
    for (const auto &[name, marker] : markers)
      if (marker.isStop) {
        std::string reply =
            lldb.output("breakpoint set --move-to-nearest-code false --file " +
                        quote(marker.place.file) + " --line " + std::to_string(marker.place.line));
        stops[numberAfter("Breakpoint ", reply)] = name;
      }
  passed.clear();
  std::filesystem::path output = lldb.folder() / "stdout";
  std::filesystem::remove(output);
  lldb.output("process launch --stdin /dev/null --stdout " + quote(output) + " --working-dir " +
              quote(folder));
}

std::string Session::markerHit(const std::string &goal) {
  Reply state = lldb.run("thread info");
  auto stop = stops.find(numberAfter("stop reason = breakpoint ", state.output));
  if (stop == stops.end())
    throw std::runtime_error("the program did not reach '" + goal + "'\n" + state.output +
                             state.error);
  passed.insert(stop->second);
  return stop->second;
}

} // namespace live

#include "support/debug.h"

#include <algorithm>
#include <list>

namespace live {
namespace {

/// Each LLDB holds some hundreds of megabytes.
constexpr size_t maxSharedSessions = 6;

struct Shared {
  std::vector<Arguments> steps;
  std::shared_ptr<Session> session;
};

} // namespace

Stop Debuggee::runTo(const std::string &marker) const {
  session->runTo(marker);
  return Stop(session);
}

Stop Debuggee::runToSymbol(const std::string &symbol) const {
  session->runToSymbol(symbol);
  return Stop(session);
}

Debuggee debug(const Program &program) {
  static std::list<Shared> newestFirst;
  newestFirst.remove_if([](const Shared &shared) { return !shared.session->lldb.isAlive(); });
  auto found = std::ranges::find(newestFirst, program.steps, &Shared::steps);
  if (found == newestFirst.end())
    newestFirst.push_front({program.steps, std::make_shared<Session>(program, Environment{})});
  else
    newestFirst.splice(newestFirst.begin(), newestFirst, found);
  if (newestFirst.size() > maxSharedSessions)
    newestFirst.pop_back();
  return Debuggee(newestFirst.front().session);
}

Debuggee debug(const std::string &swiftSource) { return debug(swiftProgram(swiftSource)); }

Debuggee debugAlone(const Program &program, const Environment &environment) {
  return Debuggee(std::make_shared<Session>(program, environment));
}

} // namespace live

#include "formatters/stop_state.h"

namespace closure {

StopState &StopState::of(Debuggee &debuggee) {
  // An editor keeps its tree of variables while the user evaluates expressions, so their stops do
  // not count.
  uint32_t stopId = debuggee.process.GetStopID(false);
  auto *state = std::any_cast<StopState>(&debuggee.formatterState);
  if (state && state->stopId == stopId)
    return *state;
  return debuggee.formatterState.emplace<StopState>(StopState{stopId});
}

} // namespace closure

// A hardware watchpoint on the real storage of a value, which reports in the value's language.
#pragma once

#include "host/subject.h"

namespace closure::control {

/// Returns what to tell the user. Throws if the value cannot be watched.
std::string watchValue(Session &session, Finder &finder, const Subject &subject, bool mayTrapFree);

} // namespace closure::control

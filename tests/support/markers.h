// Comments that give names to lines of a fixture, so that no test holds a line number:
//
//   checkpoint()  // stop: after two calls     a place to run to
//   return {  // line: counter body            a line that a test expects
#pragma once

#include "support/program.h"

#include <map>
#include <ostream>
#include <string>

namespace live {

struct SourceLine {
  std::string file;
  int64_t line = 0;

  bool operator==(const SourceLine &) const = default;
  friend std::ostream &operator<<(std::ostream &out, const SourceLine &place) {
    return out << place.file << ':' << place.line;
  }
};

struct Marker {
  SourceLine place;
  bool isStop = false;
};

/// Every marker of a program, by name. Throws if a name is used twice.
std::map<std::string, Marker> readMarkers(const Program &program);

} // namespace live

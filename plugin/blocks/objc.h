// Objects of GCC's Objective-C runtime.
#pragma once

#include "cxx/runtime.h"

namespace closure::blocks {

struct Instance {
  Object object;
  std::string className;
  /// Null if no debug information defines the class.
  cxx::TypeRef type = nullptr;
};

std::optional<Instance> readInstance(cxx::Runtime &runtime, Address address);

Node instanceNode(const Instance &instance);

} // namespace closure::blocks

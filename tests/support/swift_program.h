// The ways in which Swift fixtures are built.
#pragma once

#include "support/program.h"

namespace live {

/// A file with a `@main` type, compiled together with swift/support.swift.
Program swiftProgram(const std::string &source, Arguments flags = {"-Onone", "-g"});

/// A SwiftPM package's executable product, in the "debug" or "release" configuration.
Program swiftPackage(const std::string &folder, const std::string &product,
                     const std::string &configuration);

} // namespace live

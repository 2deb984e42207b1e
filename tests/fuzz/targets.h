// The fuzz targets. Each may refuse its input with an Error. Any other exception is a finding.
#pragma once

#include "render/json.h"
#include "render/lines.h"

#include <fuzzer/FuzzedDataProvider.h>

namespace closure::fuzz {

using Input = FuzzedDataProvider;
using Target = std::function<void(Input &)>;

void paths(Input &input);
void options(Input &input);
void locations(Input &input);
void encodings(Input &input);
void names(Input &input);

/// These work on the scenes under `folder`.
Target decoders(const std::string &folder);
Target heapScans(const std::string &folder);
/// This works on every group of scenes under `folder`.
Target damagedFiles(const std::string &folder);

/// Ends the run, so that libFuzzer keeps the input.
void require(bool holds, const char *promise, llvm::StringRef evidence = "");

/// Requires UTF-8 in which a terminal would act on nothing but the ends of lines.
void requireHarmless(llvm::StringRef text);
void requireRendered(llvm::function_ref<void(Json &)> json, llvm::function_ref<void(Lines &)> text);

} // namespace closure::fuzz

#pragma once

#include "vmcore/base/error.hpp"

/// A parser may refuse its input with one of the library's errors. Anything else is a fault.
template <class Parse>
void allow_refusal(const Parse& parse) {
  try {
    parse();
  } catch (const vmcore::Error&) {
    return;
  }
}

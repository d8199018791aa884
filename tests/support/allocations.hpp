#pragma once

namespace locres {

// Calls so far, on any thread, of any `operator new`.
int allocations();

}  // namespace locres

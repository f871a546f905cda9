#pragma once

namespace profkit {

/// Page faults are a quarter of a run, so the start of the heap gets huge pages, and all threads share it. Beyond that,
/// large tables get mappings of their own, in which they grow without being copied.
void use_huge_pages();

/// For many small profiles, whose threads would mostly wait for the shared heap. It must come before any thread.
void give_each_thread_a_heap();

}  // namespace profkit

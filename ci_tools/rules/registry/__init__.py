"""The `registry` family."""

from ci_tools.rules.registry.asserted import table_not_asserted
from ci_tools.rules.registry.dispatch import dispatch_arch_missing
from ci_tools.rules.registry.duplicates import duplicate_registration
from ci_tools.rules.registry.entries import entry_guard_mismatch, entry_unresolved, table_null_entry
from ci_tools.rules.registry.leftovers import kernel_unlisted, stale_declaration
from ci_tools.rules.registry.not_built import registration_not_built
from ci_tools.rules.registry.onnxruntime_schemas import constraint_unknown, opset_behind_schema
from ci_tools.rules.registry.opsets import opset_ends_early, opset_gap, opset_left_open, opset_overlap
from ci_tools.rules.registry.paddle.backends import backend_unknown
from ci_tools.rules.registry.sentinel import table_sentinel
from ci_tools.rules.registry.signatures import signature_mismatch
from ci_tools.rules.registry.unmatched import pattern_unmatched

RULES = [
    table_sentinel,
    signature_mismatch,  # before those that read all registrations, since it reads more of each file as it goes
    table_null_entry,
    entry_unresolved,
    entry_guard_mismatch,
    duplicate_registration,
    kernel_unlisted,
    registration_not_built,
    stale_declaration,
    table_not_asserted,
    opset_overlap,
    opset_gap,
    opset_left_open,
    opset_ends_early,
    opset_behind_schema,
    constraint_unknown,
    backend_unknown,
    dispatch_arch_missing,
    pattern_unmatched,
]

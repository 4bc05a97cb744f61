"""Each proof finds a bug put into a copy of the RTL, through the intended property, not a lemma."""

import re
from dataclasses import replace

import pytest

from tb.formal.catalogue import PROOFS, Edit
from tb.formal.prover import ProofError

FIFO, HANDSHAKE = "argot_dual_clock_fifo", "argot_reset_handshake"

# The bug's name: the proof, the property that breaks, and the bug.
BUGS = {
    "two_way_channel_takes_the_wrong_ends_word": (
        "two_way_channel_2",
        "words.in_order",
        Edit("argot_two_way_channel", "(in_valid_i[1] ?", "(in_reserve_i[1] ?"),
    ),
    "fifo_reads_the_word_that_it_writes": (
        "channel_2",
        "u_assert_collision",
        Edit("argot_fifo", ": fill_o[0];", ": fill_o[0] || push;"),
    ),
    "binary_pointers": (
        "dual_clock_fifo_8",
        "write_pointer_is_gray",
        Edit(FIFO, "count ^ (count >> 1)", "count"),
    ),
    "half_the_ram_is_read": (
        "dual_clock_fifo_rules_8",
        "words.in_order",
        Edit(FIFO, "words_q[read_q[AddressWidth-1:0]]", "words_q[read_q[AddressWidth-2:0]]"),
    ),
    "full_too_late": (
        "dual_clock_fifo_2",
        "words.in_order",
        Edit(FIFO, "!= gray(pointer_t'(Depth))", "!= pointer_t'(Depth)"),
    ),
    "stalled_word_dropped": (
        "dual_clock_fifo_2",
        "no_loss.in_time",
        Edit(FIFO, "end else if (out_ready_i) begin", "end else begin"),
    ),
    "read_while_down": (
        "dual_clock_fifo_2",
        "words.no_duplicate",
        Edit(FIFO, "fetch = out_up_i &&", "fetch ="),
    ),
    "request_before_the_last_answer_is_gone": (
        "reset_handshake",
        "clears_unseen",
        Edit(HANDSHAKE, "answered ? pending_q && request_q", "answered ? pending_q"),
    ),
    "busy_ignored": (
        "reset_handshake",
        "waits_for_the_other",
        Edit(HANDSHAKE, "asked || (answer_q && busy_i)", "asked"),
    ),
    "overbooked": (
        "channel_2",
        "reserved_room_is_there",
        Edit("argot_channel", "!reserved_q[Top]", "reserved_q <= count_t'(Depth)"),
    ),
    "claim_of_an_unsent_word": (
        "channel_2",
        "claimed_word_is_there",
        Edit("argot_channel", "sent = in_valid_i && in_ready_o", "sent = in_reserve_i"),
    ),
    "winner_keeps_its_priority": (
        "arbiter_3",
        "turn.in_time",
        Edit("argot_arbiter", "ahead_q <= above", "ahead_q <= above | grant_o"),
    ),
    "two_grants": (
        "arbiter_3",
        "one_grant",
        Edit("argot_arbiter", "candidates & ~above", "candidates"),
    ),
    "completion_for_both_owners": (
        "scheduler",
        "not_before_completion",
        Edit("argot_dma_scheduler", " && complete_tag_i.owner == Owner", ""),
    ),
    "carry_lost_at_4_gib": (
        "splitter",
        "no_gap",
        Edit(
            "argot_dma_splitter",
            "source_q <= source_q + StepBytes",
            "source_q[31:0] <= source_q + StepBytes",
        ),
    ),
    "ready_latency_ignored": (
        "controller_3",
        "read_mover.g_latency.only_in_ready_cycles",
        Edit("argot_dma_mover_port", "may_send = ready_q[Delay-1]", "may_send = ready_q[0]"),
    ),
    "report_does_not_wait": (
        "controller_1",
        "report.holds_command",
        Edit("argot_dma_reporter", "write_o && !waitrequest_i", "write_o"),
    ),
    "tag_reused_at_its_timeout": (
        "mover_tags",
        "used_once",
        Edit("argot_mover_tags", "age >= ReuseAge", "age >= ExpiryAge"),
    ),
    "lost_tag_never_freed": (
        "mover_tags",
        "freed.in_time",
        Edit("argot_mover_tags", "age >= ReuseAge", "1'b0"),
    ),
    "piece_loses_the_carry_at_4_gib": (
        "mover_cutter",
        "no_gap",
        Edit("argot_mover_cutter", "rest_q.pcie_dword <=", "rest_q.pcie_dword[29:0] <="),
    ),
    "piece_ignores_the_size": (
        "mover_cutter",
        "within_the_size",
        Edit("argot_mover_cutter", " & block_mask;", ";"),
    ),
    "strobes_run_past_the_piece": (
        "mover_unloader",
        "exactly_its_lanes",
        Edit("argot_mover_unloader", "left_q == '0 ? ~last_lane_q", "first_q ? ~last_lane_q"),
    ),
    "address_with_the_last_beat": (
        "mover_stores",
        "memory.g_bursts.last_beat_is_marked",
        Edit("argot_mover_stores", "&& to_board && beat_first_i)", "&& to_board && beat_last_i)"),
    ),
    "read_address_does_not_wait": (
        "mover_loads",
        "memory.ar_channel.g_handshake.holds_valid",
        Edit("argot_mover_loads", "take || arvalid_o && !arready_i", "take"),
    ),
    "answer_survives_a_reset": (
        "registers",
        "one_answer_in_the_next_cycle",
        Edit("argot_registers", "rst_ni && control_read_i", "control_read_i"),
    ),
    "burst_crosses_a_boundary": (
        "memory_reader_32",
        "within_bounds",
        Edit("argot_bursts", ".beats) <= to_boundary", ".beats) <= count_t'(MaxBurst)"),
    ),
    "burst_starts_without_its_beats": (
        "memory_writer_1",
        "beat_is_there",
        Edit("argot_memory_writer", "held >= count_t'(burst_beats)", "held != '0"),
    ),
    "grant_moves_during_a_wait": (
        "memory_arbiter_2",
        "memory.holds_command",
        Edit("argot_memory_arbiter", "(finished || !asks &&", "(finished || !accepted &&"),
    ),
    "answer_for_the_wrong_client": (
        "memory_arbiter_2",
        "only_what_was_asked",
        Edit("argot_memory_arbiter", "Clients'(1) << reader", "Clients'(1) << index_q"),
    ),
    "gate_closes_on_a_waiting_command": (
        "memory_gate",
        "memory.holds_command",
        Edit("argot_memory_gate", "!waits && between", "between"),
    ),
    "gate_quiet_before_the_answers": (
        "memory_gate",
        "quiet_leaves_nothing",
        Edit("argot_memory_gate", " && awaited_q == '0", ""),
    ),
    "read_overtakes_a_write": (
        "axi_bridge",
        "reads_wait_for_writes",
        Edit("argot_axi_bridge", " && !(write_unanswered && first_held == sent_q)", ""),
    ),
    "write_holds_up_the_wrong_read": (
        "axi_bridge",
        "reads_wait_for_writes",
        Edit("argot_axi_bridge", ".in_data_i  (queued_q)", ".in_data_i(queued_q + 1'b1)"),
    ),
    "write_overtakes_a_read": (
        "axi_bridge",
        "writes_wait_for_reads",
        Edit("argot_axi_bridge", " && conflicts == '0", ""),
    ),
    "address_sent_twice": (
        "axi_bridge",
        "last_beat_is_marked",
        Edit("argot_axi_bridge", "first && !address_sent_q", "first"),
    ),
    "burst_abandoned_in_a_reset": (
        "axi_arbiters",
        "finishes_for_the_client",
        Edit("argot_axi_write_arbiter", "(pads || client_wvalid_i", "(client_wvalid_i"),
    ),
    "address_does_not_wait": (
        "axi_arbiters",
        "aw_channel.g_handshake.holds_data",
        Edit("argot_axi_write_arbiter", "between && address_free &&", "between &&"),
    ),
    "old_answer_after_a_reset": (
        "axi_arbiters",
        "only_its_own_reads",
        Edit("argot_axi_turns", " || stale_q", ""),
    ),
    "write_fails_before_its_last_beat": (
        "axi_write_crossing",
        "answers_whole_bursts",
        Edit("argot_axi_write_crossing", "unanswered_q > count_t'(open_q)", "unanswered_q != '0"),
    ),
    "control_read_is_never_answered": (
        "axi_control",
        "answered.in_time",
        Edit("argot_axi_control", " || !pcie_up || overdue", " || !pcie_up"),
    ),
    "link_burst_out_of_order_kept": (
        "link_protocol",
        "in_order",
        Edit("argot_link_receiver", "keep = heard_i && in_order;", "keep = heard_i;"),
    ),
    "link_burst_of_one_word_only": (
        "link_protocol",
        "in_order",
        Edit("argot_link_receiver", " || (pop && slot_q == slot_t'(Slots - 1))", ""),
    ),
    "link_xon_outlives_its_word": (
        "link_protocol",
        "a_window_after_xoff",
        Edit("argot_link_protocol", "<= far.xon[", "<= far_xon_o | far.xon["),
    ),
    "link_far_end_not_told_of_a_kernels_reset": (
        "link_resets",
        "both_start_afresh",
        Edit("argot_link_resets", " && !kernel_asked", ""),
    ),
    "link_takes_its_power_up_value_for_an_answer": (
        "link_answers",
        "answered_before_up",
        Edit("argot_link_resets", " && known_q[2]", ""),
    ),
}


@pytest.mark.parametrize("name", BUGS)
def test_the_bug_is_found(name, folder, tmp_path):
    proof, broken, bug = BUGS[name]
    prover = PROOFS[proof].prover(folder, tmp_path, bug)
    prover.build(only=f"*{broken}.*")
    with pytest.raises(ProofError, match=f"{broken} fails in step"):
        prover.prove()
    # Yosys's simulator, which wrote the waves, saw it fail too.
    assert re.search(f"Assertion .*{broken}.* failed", (folder / "trace.log").read_text())


# These show only at the sizes that ship, and after more steps than a search could take.
DEEP_BUGS = {
    "dual_clock_fifo_rules_128": Edit(FIFO, "read_q <= read_q + 1'b1", "read_q <= 7'(read_q + 1)"),
    "axi_bridge_32x64": Edit("argot_axi_bridge", "held == sent_q", "held == 5'(sent_q)"),
    "link_protocol_512": Edit("argot_link_replay", "read_q  <= acked_q", "read_q <= 9'(acked_q)"),
}


@pytest.mark.signoff
@pytest.mark.timeout(0)  # Each tool has a limit of its own.
@pytest.mark.parametrize("proof", DEEP_BUGS)
def test_a_width_cut_at_the_shipped_size_stops_the_proof(proof, folder, tmp_path):
    prover = replace(PROOFS[proof].prover(folder, tmp_path, DEEP_BUGS[proof]), steps=2)
    prover.build()
    with pytest.raises(ProofError, match="neither a proof nor a trace"):
        prover.prove()


def test_every_block_has_a_bug():
    assert {PROOFS[proof].block for proof, _, _ in BUGS.values()} == {
        proof.block for proof in PROOFS.values()
    }

// argot_mover_unloader: a piece becomes one unbroken run of beats, whose lanes are exactly its dwords.
module argot_mover_unloader_proof
  import argot_dma_pkg::*;
  import argot_pcie_pkg::*;
#(
    parameter int Slots = 64
) (
    input logic                     rst_ni,
    input logic [$clog2(Slots)-1:0] piece_slot_i,
    input mover_piece_t             piece_data_i,
    input logic [DmaErrorWidth-1:0] piece_error_i,
    input logic                     piece_valid_i,
    input logic [DmaErrorWidth-1:0] halt_i,
    input logic                     beat_ready_i
);
  localparam int LeftWidth = PositionWidth - TlpLaneWidth + 1;

  wire clk_i = 1'b1;
  logic live_i, failed_o, beat_first_i, beat_last_i, beat_valid_i;
  mover_piece_t beat_piece_i;
  logic [TlpLanes-1:0] beat_lanes_o;
  logic [LeftWidth-1:0] beat_left_i;

  argot_first_reset u_reset (.live_o(live_i), .*);
  argot_mover_unloader #(.Slots(Slots)) u_dut (
      .piece_position_i(piece_data_i.board_dword[PositionWidth-1:0]),
      .piece_ready_o(),
      .retired_o(),
      .read_o(),
      .slot_o(),
      .row_o(),
      .row_data_i('0),
      .vacate_o(),
      .beat_piece_o(beat_piece_i),
      .beat_data_o(),
      .beat_left_o(beat_left_i),
      .beat_first_o(beat_first_i),
      .beat_last_o(beat_last_i),
      .beat_valid_o(beat_valid_i),
      .*
  );

  // Dwords are counted from the start of a piece's first beat.
  function automatic logic [8:0] end_of(mover_piece_t piece);
    return piece.board_dword[TlpLaneWidth-1:0] + piece.dwords + 0;
  endfunction

  function automatic logic [5:0] beats_after_the_first(mover_piece_t piece);
    return piece.error == DmaErrorNone ? 9'(end_of(piece) - 1) >> TlpLaneWidth : '0;
  endfunction

  logic [TlpLanes-1:0] inside_the_piece;
  logic [LeftWidth-1:0] beat;
  logic good;

  assign good = live_i && beat_valid_i && beat_piece_i.error == DmaErrorNone;
  assign beat = beats_after_the_first(beat_piece_i) - beat_left_i;
  for (genvar lane = 0; lane < TlpLanes; lane++) begin : g_lane
    assign inside_the_piece[lane] = TlpLanes * beat + lane < end_of(beat_piece_i)
        && TlpLanes * beat + lane >= beat_piece_i.board_dword[TlpLaneWidth-1:0];
  end

  argot_mover_piece_rules #(.Assumed(1)) pieces (piece_data_i, piece_valid_i);
  argot_rule #(.Assumed(1)) empty_only_after_an_error (
      piece_valid_i && piece_data_i.dwords == '0,
      piece_data_i.error != DmaErrorNone || halt_i != DmaErrorNone || failed_o
  );

  argot_mover_beat_rules beats (.*);
  argot_rule as_many_beats_as_needed (
      live_i && beat_valid_i,
      beat_left_i <= beats_after_the_first(beat_piece_i) && beat_first_i == (beat == '0)
  );
  argot_rule exactly_its_lanes (good, beat_lanes_o == inside_the_piece);

  always_comb longest : cover (good && beat_last_i && beat == 16);

  mover_piece_t next;
  logic reading;
  assign next = u_dut.piece_q;
  assign reading = live_i && u_dut.busy_q;

  argot_mover_piece_rules lemma_next (next, reading);
  argot_mover_piece_rules lemma_beat (beat_piece_i, live_i && beat_valid_i);
  argot_rule lemma_lanes (
      reading && next.error == DmaErrorNone,
      next.dwords != '0 && u_dut.first_lane_q == next.board_dword[TlpLaneWidth-1:0]
          && u_dut.last_lane_q == TlpLaneWidth'(end_of(next) - 1)
  );
  argot_rule lemma_rows (
      reading,
      u_dut.left_q <= beats_after_the_first(next)
          && u_dut.first_q == (u_dut.left_q == beats_after_the_first(next))
  );
  argot_rule lemma_follows (
      live_i,
      beat_valid_i && !beat_last_i
          ? reading && next == beat_piece_i && u_dut.left_q == beat_left_i - 1
          : !reading || u_dut.first_q
  );
endmodule

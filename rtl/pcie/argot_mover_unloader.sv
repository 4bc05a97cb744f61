// Turns the pieces whose data lies in a mover's buffer into beats, one per cycle and without gaps.
//
// Errors:   once a piece has an error, all the later pieces of its descriptor get the same. Such a
//           piece becomes a single beat that carries the error. Its lanes and data mean nothing.
// Lanes:    a piece starts at piece_position_i in its slot, and keeps that alignment in its beats.
//           The lanes that lie outside the piece hold zeros.
// Latency:  two cycles from a piece to its first beat.
// Reset:    synchronous; it forgets the pieces.
module argot_mover_unloader
  import argot_dma_pkg::*;
  import argot_pcie_pkg::*;
#(
    parameter int Slots = 32,
    localparam int SlotWidth = $clog2(Slots),
    localparam int RowWidth = PositionWidth - TlpLaneWidth
) (
    input logic clk_i,
    input logic rst_ni,

    input  mover_piece_t                     piece_data_i,
    input  logic         [    SlotWidth-1:0] piece_slot_i,
    input  logic         [PositionWidth-1:0] piece_position_i,
    input  logic         [DmaErrorWidth-1:0] piece_error_i,     // why its data is missing
    input  logic                             piece_valid_i,
    output logic                             piece_ready_o,

    input  logic [DmaErrorWidth-1:0] halt_i,
    output logic                     failed_o,  // a piece of the current descriptor had an error
    output logic                     retired_o, // a descriptor's last piece is taken

    output logic                    read_o,
    output logic [   SlotWidth-1:0] slot_o,
    output logic [    RowWidth-1:0] row_o,
    input  logic [TlpDataWidth-1:0] row_data_i,
    output logic                    vacate_o,    // a piece with dwords leaves slot_o

    output mover_piece_t                    beat_piece_o,
    output logic         [TlpDataWidth-1:0] beat_data_o,
    output logic         [    TlpLanes-1:0] beat_lanes_o,
    output logic         [      RowWidth:0] beat_left_o,   // the piece's beats after this one
    output logic                            beat_first_o,
    output logic                            beat_last_o,
    output logic                            beat_valid_o,
    input  logic                            beat_ready_i
);
  logic [DmaErrorWidth-1:0] error, error_q;
  logic [PositionWidth:0] final_dword;  // counted from the start of the piece's first row
  logic take, ending;

  // The piece whose rows are being read.
  mover_piece_t piece_q;
  logic busy_q, first_q;
  logic [RowWidth:0] left_q;
  logic [TlpLaneWidth-1:0] first_lane_q, last_lane_q;

  assign error = failed_o ? error_q
      : piece_data_i.error != DmaErrorNone ? piece_data_i.error
      : halt_i != DmaErrorNone ? halt_i : piece_error_i;
  assign final_dword = PieceDwordsWidth'(piece_position_i[TlpLaneWidth-1:0])
      + piece_data_i.dwords - 1'b1;
  assign failed_o = error_q != DmaErrorNone;

  assign read_o = busy_q && (beat_ready_i || !beat_valid_o);
  assign ending = read_o && left_q == '0;
  assign vacate_o = ending && piece_q.dwords != '0;
  assign piece_ready_o = !busy_q || ending;
  assign take = piece_valid_i && piece_ready_o;
  assign retired_o = take && piece_data_i.last;

  always_ff @(posedge clk_i) begin
    if (piece_ready_o) begin
      piece_q <= piece_data_i;
      piece_q.error <= error;
      slot_o <= piece_slot_i;
      {row_o, first_lane_q} <= piece_position_i;
      {left_q, last_lane_q} <= error == DmaErrorNone ? final_dword : '0;
      first_q <= 1'b1;
    end else if (read_o) begin
      row_o   <= row_o + 1'b1;
      left_q  <= left_q - 1'b1;
      first_q <= 1'b0;
    end
    if (read_o) begin
      beat_piece_o <= piece_q;
      beat_lanes_o <= TlpLanes'('1) << (first_q ? first_lane_q : '0)
          & TlpLanes'('1) >> (left_q == '0 ? ~last_lane_q : '0);
      beat_left_o <= left_q;
      beat_first_o <= first_q;
      beat_last_o <= left_q == '0;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      error_q <= DmaErrorNone;
      busy_q <= 1'b0;
      beat_valid_o <= 1'b0;
    end else begin
      if (take) error_q <= piece_data_i.last ? DmaErrorNone : error;
      if (piece_ready_o) busy_q <= piece_valid_i;
      if (beat_ready_i || !beat_valid_o) beat_valid_o <= busy_q;
    end
  end

  always_comb begin
    for (int lane = 0; lane < TlpLanes; lane++) begin
      beat_data_o[32*lane+:32] = beat_lanes_o[lane] ? row_data_i[32*lane+:32] : '0;
    end
  end
endmodule

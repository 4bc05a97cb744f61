// argot_mover_loads: the write mover keeps the rules of AXI's read channels, and always knows to
// which piece a beat of read data belongs.
module argot_mover_loads_proof
  import argot_axi_pkg::*;
  import argot_pcie_pkg::*;
#(
    parameter int Slots = 2
) (
    input logic                      rst_ni,
    input mover_piece_t              piece_i,
    input logic                      piece_valid_i,
    input logic                      arready_i,
    input logic [AxiNarrowWidth-1:0] rdata_i,
    input logic [               1:0] rresp_i,
    input logic                      rlast_i,
    input logic                      rvalid_i,
    input logic                      result_ready_i
);
  localparam int SlotWidth = $clog2(Slots);

  wire clk_i = 1'b1;
  logic live_i, piece_ready_o, arvalid_i, result_valid_o;
  logic [AxiAddressWidth-1:0] araddr_i;
  logic [AxiLengthWidth-1:0] arlen_i;
  logic [SlotWidth-1:0] slot_o;
  logic [TlpLanes-1:0] lanes_o;

  // The pieces that were taken, those whose last beat has come, and those whose result was taken.
  logic [SlotWidth:0] taken_q, loaded_q, ended_q, open;
  logic [SlotWidth-1:0] beat_slot_q;
  logic beat_q;

  argot_first_reset u_reset (.live_o(live_i), .*);
  argot_mover_loads #(.Slots(Slots)) u_dut (
      .piece_dword_i(piece_i.board_dword),
      .piece_dwords_i(piece_i.dwords),
      .piece_slot_i(taken_q[SlotWidth-1:0]),
      .araddr_o(araddr_i),
      .arlen_o(arlen_i),
      .arvalid_o(arvalid_i),
      .position_o(),
      .data_o(),
      .result_bad_o(),
      .*
  );

  assign open = taken_q - ended_q;

  always_ff @(posedge clk_i) begin
    taken_q <= rst_ni ? taken_q + (piece_valid_i && piece_ready_o) : '0;
    loaded_q <= rst_ni ? loaded_q + (rvalid_i && rlast_i) : '0;
    ended_q <= rst_ni ? ended_q + (result_valid_o && result_ready_i) : '0;
    beat_q <= rst_ni && rvalid_i;
    beat_slot_q <= loaded_q[SlotWidth-1:0];
  end

  argot_mover_piece_rules #(.Assumed(1)) pieces (piece_i, piece_valid_i);
  argot_rule #(.Assumed(1)) has_data_and_a_slot (piece_valid_i, piece_i.dwords != '0 && open < Slots);

  argot_axi_read_rules #(.Outstanding(Slots)) memory (.rready_i(1'b1), .owed_o(), .beat_o(), .*);
  argot_rule into_its_own_slot (live_i && lanes_o != '0, beat_q && slot_o == beat_slot_q);
  argot_rule result_after_the_data (live_i && result_valid_o, loaded_q != ended_q);

  always_comb longest_burst : cover (live_i && rvalid_i && memory.beat_o == 16);

  // For the lemmas: a burst moves from one FIFO to the other in the cycle after its last beat.
  logic [SlotWidth:0] loading, loaded, stored;
  logic [SlotWidth-1:0] head;
  logic moves;

  assign moves = u_dut.valid_q && u_dut.last_q;
  assign loading = taken_q - loaded_q;
  assign loaded = loaded_q - ended_q;
  assign head = loaded_q - moves;
  assign stored = u_dut.u_bursts.fill_o - u_dut.u_bursts.out_valid_o;

  argot_fifo_lemmas #(Slots) lemma_bursts (
      live_i, u_dut.u_bursts.write_q, u_dut.u_bursts.read_q, u_dut.u_bursts.fill_o,
      u_dut.u_bursts.out_valid_o
  );
  argot_fifo_lemmas #(Slots) lemma_results (
      live_i, u_dut.u_results.write_q, u_dut.u_results.read_q, u_dut.u_results.fill_o, result_valid_o
  );
  argot_rule lemma_counts (
      live_i,
      loading + loaded + 0 <= Slots && memory.owed_o + arvalid_i + 0 == loading
          && u_dut.u_bursts.fill_o == loading + moves + 0
          && u_dut.u_results.fill_o + moves + 0 == loaded
          && u_dut.u_bursts.write_q == SlotWidth'(taken_q)
  );
  argot_rule lemma_head (
      live_i,
      u_dut.u_bursts.out_valid_o ? slot_o == head : u_dut.u_bursts.fill_o == arvalid_i && !beat_q
  );
  argot_rule lemma_beat (live_i, beat_q == u_dut.valid_q && (!beat_q || beat_slot_q == head));

  for (genvar slot = 0; slot < Slots; slot++) begin : g_slot
    argot_rule lemma_entry (
        live_i && SlotWidth'(slot - u_dut.u_bursts.read_q) < stored,
        u_dut.u_bursts.words_q[slot][2*TlpLaneWidth+:SlotWidth] == slot
    );
  end
endmodule

// argot_mover_stores: the read mover keeps the rules of AXI's write channels.
module argot_mover_stores_proof
  import argot_axi_pkg::*;
  import argot_dma_pkg::*;
  import argot_pcie_pkg::*;
(
    input logic                                rst_ni,
    input mover_piece_t                        beat_piece_i,
    input logic [            TlpDataWidth-1:0] beat_data_i,
    input logic [                TlpLanes-1:0] beat_lanes_i,
    input logic [PositionWidth-TlpLaneWidth:0] beat_left_i,
    input logic                                beat_first_i,
    input logic                                beat_last_i,
    input logic                                beat_valid_i,
    input logic                                awready_i,
    input logic                                wready_i,
    input logic [                         1:0] bresp_i,
    input logic                                bvalid_i,
    input logic [                         1:0] table_waitrequest_i
);
  wire clk_i = 1'b1;
  logic live_i, beat_ready_o, awvalid_i, wlast_i, wvalid_i, bready_i;
  logic [AxiAddressWidth-1:0] awaddr_i;
  logic [AxiLengthWidth-1:0] awlen_i;
  logic [AxiNarrowWidth-1:0] wdata_i;
  logic [AxiNarrowWidth/8-1:0] wstrb_i;

  argot_first_reset u_reset (.live_o(live_i), .*);
  argot_mover_stores u_dut (
      .awaddr_o(awaddr_i),
      .awlen_o(awlen_i),
      .awvalid_o(awvalid_i),
      .wdata_o(wdata_i),
      .wstrb_o(wstrb_i),
      .wlast_o(wlast_i),
      .wvalid_o(wvalid_i),
      .bready_o(bready_i),
      .table_writedata_o(),
      .table_write_o(),
      .ended_id_o(),
      .ended_error_o(),
      .ended_last_o(),
      .ended_valid_o(),
      .*
  );

  argot_mover_beat_rules #(.Assumed(1)) beats (.beat_ready_i(beat_ready_o), .*);

  // All lanes take the same path, so the rules watch only the lowest byte.
  argot_axi_write_rules #(.DataWidth(8), .BeatBytes(AxiNarrowWidth / 8)) memory (
      .wdata_i(wdata_i[7:0]),
      .wstrb_i(wstrb_i[0]),
      .addressed_o(),
      .written_o(),
      .beat_o(),
      .*
  );

  always_comb longest_burst : cover (live_i && awvalid_i && awlen_i == 16 && memory.beat_o == 2);

  // For the lemmas, the bursts are numbered, and their lengths are kept in a ring.
  localparam int Depth = 4;  // of the two FIFOs
  logic [4:0] lengths_q[8];
  logic [2:0] started_q, answered_q, next_address, next_data;
  logic open;  // a burst's later beats have yet to enter

  assign next_address = answered_q + memory.addressed_o;
  assign next_data = answered_q + memory.written_o;
  assign open = beats.left_q != '0 && beats.kind_q == {DmaErrorNone, MoverTargetBoard};

  always_ff @(posedge clk_i) begin
    if (u_dut.u_addresses.push) lengths_q[started_q] <= beat_left_i;
    started_q  <= rst_ni ? started_q + u_dut.u_addresses.push : '0;
    answered_q <= rst_ni ? answered_q + memory.b : '0;
  end

  argot_fifo_lemmas #(Depth) lemma_addresses (
      live_i, u_dut.u_addresses.write_q, u_dut.u_addresses.read_q, u_dut.u_addresses.fill_o, awvalid_i
  );
  argot_fifo_lemmas #(Depth) lemma_data (
      live_i, u_dut.u_data.write_q, u_dut.u_data.read_q, u_dut.u_data.fill_o, wvalid_i
  );
  argot_rule lemma_counts (
      live_i,
      memory.addressed_o <= 2 && memory.written_o <= 2
          && memory.written_o + 0 <= memory.addressed_o + u_dut.u_addresses.fill_o + 0
          && started_q == 3'(next_address + u_dut.u_addresses.fill_o)
  );
  for (genvar place = 0; place < 2; place++) begin : g_unanswered
    argot_rule lemma_length (
        live_i && (place < memory.addressed_o || place < memory.written_o),
        memory.lengths_q[place] == lengths_q[3'(answered_q+place)]
    );
  end
  for (genvar age = 0; age < 2 + Depth; age++) begin : g_started
    argot_rule lemma_short (
        live_i && age < 3'(started_q - answered_q), lengths_q[3'(answered_q+age)] <= 16
    );
  end

  // Walk through both FIFOs from their heads. Each word of data is some beat of some burst.
  logic [2:0] burst[Depth+1];
  logic [7:0] beat[Depth+1];
  assign burst[0] = next_data;
  assign beat[0]  = memory.beat_o;

  for (genvar place = 0; place < Depth; place++) begin : g_queued
    logic [6:0] page_beat;
    logic [4:0] length;
    logic last, filled;

    assign {page_beat, length} = place == 0 && awvalid_i ? u_dut.u_addresses.out_data_o
        : u_dut.u_addresses.words_q[2'(u_dut.u_addresses.read_q+place-awvalid_i)];
    assign last = place == 0 && wvalid_i ? wlast_i
        : u_dut.u_data.words_q[2'(u_dut.u_data.read_q+place-wvalid_i)][0];
    assign filled = place < u_dut.u_data.fill_o;
    assign burst[place+1] = burst[place] + (filled && last);
    assign beat[place+1] = filled && last ? '0 : beat[place] + filled;

    argot_rule lemma_address (
        live_i && place < u_dut.u_addresses.fill_o,
        length == lengths_q[3'(next_address+place)] && page_beat + length + 0 < 128
    );
    argot_rule lemma_beat (
        live_i && filled,
        burst[place] != started_q && beat[place] <= lengths_q[burst[place]]
            && last == (beat[place] == lengths_q[burst[place]])
    );
  end
  argot_rule lemma_input (
      live_i,
      open ? started_q == 3'(burst[Depth] + 1) && beat[Depth] != '0
          && beat[Depth] + beats.left_q + 0 == lengths_q[burst[Depth]] + 1
          : started_q == burst[Depth] && beat[Depth] == '0
  );
endmodule

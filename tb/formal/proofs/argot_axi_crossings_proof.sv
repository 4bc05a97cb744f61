// Either crossing keeps AXI's rules toward the movers, whatever the wide side, its clock and the reset
// handshake do. While that handshake is down, it never keeps the movers waiting for an answer.
module argot_axi_crossings_proof
  import argot_axi_pkg::*;
#(
    parameter bit Writes = 1'b1,
    parameter int Bursts = 2,
    parameter int Depth  = 2
) (
    input logic rst_ni,
    input logic up_i,
    input logic [AxiAddressWidth-1:0] address_i,
    input logic [AxiLengthWidth-1:0] length_i,
    input logic valid_i, wlast_i, wvalid_i, ready_i
);
  localparam int Outstanding = 2 * Bursts;  // more than the crossing ever accepts

  wire clk_i = 1'b1;
  logic live_i, accepts, answers;
  logic [1:0] response;
  logic [$clog2(Outstanding):0] owed;

  argot_first_reset u_reset (.live_o(live_i), .*);

  // The inputs that are left open are free.
  if (Writes) begin : g_writes
    logic [$clog2(Outstanding):0] addressed;
    logic wready;

    argot_axi_write_crossing #(.Width(8), .Bursts(Bursts), .Depth(Depth)) u_dut (
        .narrow_clk_i(clk_i), .narrow_rst_ni(rst_ni), .narrow_up_i(up_i),
        .narrow_awaddr_i(address_i), .narrow_awlen_i(length_i),
        .narrow_awvalid_i(valid_i), .narrow_awready_o(accepts),
        .narrow_wlast_i(wlast_i), .narrow_wvalid_i(wvalid_i), .narrow_wready_o(wready),
        .narrow_bresp_o(response), .narrow_bvalid_o(answers), .narrow_bready_i(ready_i)
    );
    argot_axi_write_rules #(
        .Master(0), .DataWidth(8), .BeatBytes(32), .Outstanding(Outstanding)
    ) movers (
        clk_i, rst_ni, live_i,
        address_i, length_i, valid_i, accepts,
        8'h00, 1'b1, wlast_i, wvalid_i, wready,
        response, answers, ready_i,
        addressed, owed,
    );
    argot_rule takes_data_while_down (live_i && !up_i && addressed > owed, wready);

    argot_rule lemma_counts (
        live_i,
        addressed == u_dut.unanswered_q + answers + 0 && owed + u_dut.open_q + 0 == addressed
            && u_dut.unanswered_q >= u_dut.open_q && u_dut.unanswered_q <= Bursts
    );
  end else begin : g_reads
    logic [7:0] rdata;
    logic rlast;

    argot_axi_read_crossing #(.Width(8), .Bursts(Bursts), .Depth(Depth)) u_dut (
        .narrow_clk_i(clk_i), .narrow_rst_ni(rst_ni), .narrow_up_i(up_i),
        .narrow_araddr_i(address_i), .narrow_arlen_i(length_i),
        .narrow_arvalid_i(valid_i), .narrow_arready_o(accepts),
        .narrow_rdata_o(rdata), .narrow_rresp_o(response), .narrow_rlast_o(rlast),
        .narrow_rvalid_o(answers), .narrow_rready_i(ready_i)
    );
    argot_axi_read_rules #(
        .Master(0), .DataWidth(8), .BeatBytes(32), .Outstanding(Outstanding)
    ) movers (
        clk_i, rst_ni, live_i,
        address_i, length_i, valid_i, accepts,
        rdata, response, rlast, answers, ready_i,
        owed,
    );

    // A burst leaves the FIFO when its last beat is offered.
    logic ending;
    logic [$clog2(Bursts)-1:0] head;

    assign ending = answers && rlast;
    assign head = u_dut.u_bursts.read_q - u_dut.burst_valid;

    argot_fifo_lemmas #(Bursts) lemma_fifo (
        live_i, u_dut.u_bursts.write_q, u_dut.u_bursts.read_q, u_dut.unanswered, u_dut.burst_valid
    );
    argot_rule lemma_count (live_i, owed == u_dut.unanswered + ending + 0);
    argot_rule lemma_beat (live_i, u_dut.beat_q == (ending ? 0 : movers.beat_o + answers));
    argot_rule lemma_head (
        live_i,
        u_dut.burst_valid ? u_dut.length == movers.lengths_q[ending] && u_dut.beat_q <= u_dut.length
            : u_dut.beat_q == '0
    );
    for (genvar i = 0; i < Bursts; i++) begin : g_entry
      argot_rule lemma_length (
          live_i && i < u_dut.unanswered,
          u_dut.u_bursts.words_q[$bits(head)'(head+i)][7:0] == movers.lengths_q[i+ending]
      );
    end
  end

  argot_wait_rule #(.Most(Writes ? 1 : 2)) fails (
      .clk_i,
      .waiting_i(live_i && !up_i && owed != '0 && !answers),
      .counts_i (1'b1)
  );
endmodule

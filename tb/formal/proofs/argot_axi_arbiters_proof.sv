// The two arbiters keep AXI's rules toward the memory, while either client is reset at any time. The
// clients may do anything, as long as their bursts stay within a page.
module argot_axi_arbiters_proof
  import argot_axi_pkg::*;
#(
    parameter int Bursts = 2
) (
    input logic rst_ni,
    input logic [1:0] up_i,
    input logic [1:0][AxiAddressWidth-1:0] client_awaddr_i, client_araddr_i,
    input logic [1:0][AxiLengthWidth-1:0] client_awlen_i, client_arlen_i,
    input logic [1:0][7:0] client_wdata_i,
    input logic [1:0] client_awvalid_i, client_wstrb_i, client_wvalid_i, client_bready_i,
    input logic [1:0] client_arvalid_i, client_rready_i,
    input logic awready_i, wready_i, bvalid_i, arready_i, rlast_i, rvalid_i
);
  localparam int Outstanding = 2 * Bursts;  // more than the arbiters ever send
  typedef logic [$clog2(Bursts):0] count_t;

  wire clk_i = 1'b1;
  logic [AxiAddressWidth-1:0] awaddr_o, araddr_o;
  logic [7:0] awlen_o, arlen_o, wdata_o, beat;
  logic [1:0] dropped_o, client_awready_o, client_wready_o, client_bvalid_o;
  logic [1:0] client_arready_o, client_rvalid_o;
  logic live_i, awvalid_o, wstrb_o, wlast_o, wvalid_o, bready_o, arvalid_o, rready_o;

  argot_first_reset u_reset (.live_o(live_i), .*);
  argot_axi_write_arbiter #(.Width(8), .Bursts(Bursts)) u_writes (.*);
  argot_axi_read_arbiter #(.Bursts(Bursts)) u_reads (.*);

  argot_axi_write_rules #(.DataWidth(8), .BeatBytes(64), .Outstanding(Outstanding)) writes (
      clk_i, rst_ni, live_i,
      awaddr_o, awlen_o, awvalid_o, awready_i,
      wdata_o, wstrb_o, wlast_o, wvalid_o, wready_i,
      2'b00, bvalid_i, bready_o,
      , , beat
  );
  argot_axi_read_rules #(.DataWidth(8), .BeatBytes(64), .Outstanding(Outstanding)) reads (
      clk_i, rst_ni, live_i,
      araddr_o, arlen_o, arvalid_o, arready_i,
      8'h00, 2'b00, rlast_i, rvalid_i, rready_o,
      ,
  );

  function automatic logic fits(logic [AxiAddressWidth-1:0] address, logic [7:0] length);
    return address[11:6] + length < 64;
  endfunction

  for (genvar client = 0; client < 2; client++) begin : g_client
    count_t writes_q, reads_q;  // unanswered bursts since the client's reset
    logic responds, ends;
    logic abandoned_q;  // the client was reset while the burst under way was its own

    assign responds = client_bvalid_o[client] && client_bready_i[client];
    assign ends = client_rvalid_o[client] && client_rready_i[client] && rlast_i;

    always_ff @(posedge clk_i) begin
      writes_q <= rst_ni && up_i[client] ? writes_q + client_awready_o[client] - responds : '0;
      reads_q <= rst_ni && up_i[client] ? reads_q + client_arready_o[client] - ends : '0;
      abandoned_q <= rst_ni && (abandoned_q || !up_i[client]) && u_writes.writer_q == client &&
          !u_writes.between;
    end

    argot_rule #(1) legal_bursts (
        1'b1,
        fits(client_awaddr_i[client], client_awlen_i[client]) &&
            fits(client_araddr_i[client], client_arlen_i[client])
    );
    argot_rule only_its_own_writes (live_i && client_bvalid_o[client], writes_q != '0);
    argot_rule only_its_own_reads (live_i && client_rvalid_o[client], reads_q != '0);
    argot_rule finishes_for_the_client (live_i && abandoned_q, wvalid_o);

    always_comb pads : cover (live_i && abandoned_q && !wstrb_o && wlast_o && beat == 3);

    argot_rule lemma_abandoned (
        live_i && abandoned_q && !u_writes.between, u_writes.writer_q == client && dropped_o[client]
    );
    `define OWN(turns) (turns.g_client[client].stale_q ? '0 : turns.g_client[client].unanswered_q)
    argot_rule lemma_own (
        live_i, writes_q == `OWN(u_writes.u_turns) && reads_q == `OWN(u_reads.u_turns)
    );
  end

  `define TURNS(name, turns) \
    logic [Bursts-1:0] name``_words; \
    always_comb for (int i = 0; i < Bursts; i++) name``_words[i] = turns.u_owners.words_q[i]; \
    argot_axi_turns_lemmas #(Bursts) name ( \
        clk_i, live_i, name``_words, turns.u_owners.write_q, turns.u_owners.read_q, \
        turns.u_owners.fill_o, turns.owner_o, turns.owner_valid_o, turns.u_owners.pop, \
        turns.grant_o[1], turns.g_client[0].unanswered_q, turns.g_client[1].unanswered_q \
    );
  `TURNS(lemma_write_turns, u_writes.u_turns)
  `TURNS(lemma_read_turns, u_reads.u_turns)

  // Only the latest write can lack its address or some of its data.
  count_t writing;
  logic [$clog2(Outstanding)-1:0] latest;
  logic unwritten;

  assign writing = u_writes.u_turns.u_owners.fill_o;
  assign latest = writing - 1;
  assign unwritten = wvalid_o || !u_writes.between;

  argot_rule lemma_read_count (
      live_i, reads.owed_o + arvalid_o + 0 == u_reads.u_turns.u_owners.fill_o
  );
  argot_rule lemma_write_count (
      live_i,
      writes.addressed_o + awvalid_o + 0 == writing && writes.written_o + unwritten + 0 == writing
  );
  argot_rule lemma_length (live_i && awvalid_o != unwritten, writes.lengths_q[latest] == awlen_o);
  argot_rule lemma_beats (
      live_i,
      unwritten ? beat + wvalid_o + u_writes.left_q + 0 == awlen_o + 1 && awlen_o < 64
          && (!wvalid_o || wlast_o == u_writes.between) : beat == '0
  );
  argot_rule lemma_writer (
      live_i && !u_writes.between, lemma_write_turns.owners[latest] == u_writes.writer_q
  );
endmodule

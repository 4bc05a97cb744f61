// argot_memory_arbiter: if its clients and the memory keep the Avalon-MM rules, so does it, towards
// both. So the rules carry through a tree of arbiters, from the readers and writers to the memory.
module argot_memory_arbiter_proof
  import argot_memory_pkg::*;
#(
    parameter int Clients = 2,
    parameter int Reads   = 2
) (
    input logic                                 rst_ni,
    input logic [Clients-1:0][AddressWidth-1:0] client_address_i,
    input logic [Clients-1:0][  BurstWidth-1:0] client_burstcount_i,
    input logic [Clients-1:0]                   client_read_i,
    input logic [Clients-1:0]                   client_write_i,
    input logic [Clients-1:0][   BeatWidth-1:0] client_writedata_i,
    input logic                                 memory_waitrequest_i,
    input logic [BeatWidth-1:0]                 memory_readdata_i,
    input logic                                 memory_readdatavalid_i
);
  localparam int MaxOwed = Reads * MaxBurst;
  typedef logic [$clog2(MaxOwed):0] beats_t;

  wire clk_i = 1'b1;
  logic live_i, memory_read_o, memory_write_o, answer_q;
  logic [Clients-1:0] client_waitrequest_o, client_readdatavalid_o, accepted;
  logic [AddressWidth-1:0] memory_address_o;
  logic [BurstWidth-1:0] memory_burstcount_o;
  logic [BeatWidth-1:0] memory_writedata_o, client_readdata_o, readdata_q;

  argot_first_reset u_reset (.live_o(live_i), .*);
  argot_memory_arbiter #(.Clients(Clients), .Reads(Reads)) u_dut (.*);

  argot_avalon_mm_master_rules #(
      .AddressWidth(AddressWidth),
      .DataWidth(BeatWidth),
      .MaxBurst(MaxBurst)
  ) memory (
      .address_i(memory_address_o),
      .burstcount_i(memory_burstcount_o),
      .read_i(memory_read_o),
      .write_i(memory_write_o),
      .writedata_i(memory_writedata_o),
      .waitrequest_i(memory_waitrequest_i),
      .*
  );
  argot_avalon_mm_answer_rules #(.Assumed(1), .BurstWidth(BurstWidth), .MaxOwed(MaxOwed)) answers (
      .burstcount_i(memory_burstcount_o),
      .read_i(memory_read_o),
      .waitrequest_i(memory_waitrequest_i),
      .readdatavalid_i(memory_readdatavalid_i),
      .owed_o(),
      .*
  );

  assign accepted = (client_read_i | client_write_i) & ~client_waitrequest_o;

  always_ff @(posedge clk_i) begin
    answer_q   <= rst_ni && memory_readdatavalid_i;
    readdata_q <= memory_readdata_i;
  end

  argot_rule one_client_for_each_command (
      live_i, $countones(accepted) == ((memory_read_o || memory_write_o) && !memory_waitrequest_i)
  );
  argot_rule one_client_for_each_answer (live_i, $countones(client_readdatavalid_o) == answer_q);
  argot_rule answer_is_unchanged (live_i && answer_q, client_readdata_o == readdata_q);

  for (genvar i = 0; i < Clients; i++) begin : g_client
    argot_avalon_mm_master_rules #(
        .Assumed(1),
        .AddressWidth(AddressWidth),
        .DataWidth(BeatWidth),
        .MaxBurst(MaxBurst)
    ) client (
        .address_i(client_address_i[i]),
        .burstcount_i(client_burstcount_i[i]),
        .read_i(client_read_i[i]),
        .write_i(client_write_i[i]),
        .writedata_i(client_writedata_i[i]),
        .waitrequest_i(client_waitrequest_o[i]),
        .*
    );

    argot_rule command_is_unchanged (live_i && accepted[i], memory.command == client.command);
    argot_rule data_is_unchanged (
        live_i && accepted[i] && client_write_i[i], memory_writedata_o == client_writedata_i[i]
    );

    argot_rule lemma_written (
        live_i, client.written_q == (u_dut.holder_q[i] ? memory.written_q : '0)
    );
  end

  // The answers are checked for one client, which may be any.
  logic [$clog2(Clients)-1:0] watched_q;
  always_ff @(posedge clk_i) watched_q <= watched_q;
  always_comb assume (watched_q < Clients);

  argot_avalon_mm_answer_rules #(.BurstWidth(BurstWidth), .MaxOwed(MaxOwed)) client_answers (
      .burstcount_i(client_burstcount_i[watched_q]),
      .read_i(client_read_i[watched_q]),
      .waitrequest_i(client_waitrequest_o[watched_q]),
      .readdatavalid_i(client_readdatavalid_o[watched_q]),
      .owed_o(),
      .*
  );

  // The queue of reads, oldest first, for the lemmas.
  logic [Reads-1:0] queued;
  logic [Reads-1:0][$clog2(Clients)-1:0] readers;
  logic [Reads-1:0][BurstWidth-1:0] beats;
  logic [$clog2(Reads)-1:0] head;
  logic [$clog2(Reads):0] fill;

  assign head = u_dut.u_reads.read_q - u_dut.awaited;
  assign fill = u_dut.u_reads.fill_o;

  for (genvar i = 0; i < Reads; i++) begin : g_entry
    assign {readers[i], beats[i]} = u_dut.u_reads.words_q[$bits(head)'(head+i)];
    assign queued[i] = live_i && i < fill;

    argot_rule lemma_entry (queued[i], readers[i] < Clients && beats[i] != '0 && beats[i] <= MaxBurst);
  end

  // What is owed to the watched client, and then to all. A sum over a long queue is too hard for the
  // solver, so each place keeps the beats that are owed up to and including its own.
  for (genvar all = 0; all < 2; all++) begin : g_owed
    beats_t owed, up_to_q[Reads];
    logic [BurstWidth-1:0] asked;
    logic given;

    assign owed = all ? answers.owed_o + answer_q : client_answers.owed_o;
    assign asked = all || u_dut.index_q == watched_q ? memory_burstcount_o : '0;
    assign given = answer_q && (all || u_dut.reader == watched_q);

    for (genvar i = 0; i < Reads; i++) begin : g_entry
      beats_t earlier, own;

      assign earlier = i == 0 ? '0 : up_to_q[(i+Reads-1)%Reads];
      assign own = all || readers[i] == watched_q ? beats[i] - (i == 0 ? u_dut.answered_q : '0) : '0;

      always_ff @(posedge clk_i) begin
        if (i + u_dut.u_reads.pop >= fill) up_to_q[i] <= owed + asked - given;
        else up_to_q[i] <= (u_dut.u_reads.pop ? up_to_q[(i+1)%Reads] : up_to_q[i]) - given;
      end

      argot_rule lemma_step (queued[i], up_to_q[i] == beats_t'(earlier + own));
      argot_rule lemma_range (queued[i], up_to_q[i] >= up_to_q[0] && up_to_q[i] <= (i + 1) * MaxBurst);
    end

    argot_rule lemma_total (live_i, owed == (fill == '0 ? '0 : up_to_q[$bits(head)'(fill-1)]));
  end

  argot_fifo_lemmas #(Reads) lemma_fifo (
      live_i, u_dut.u_reads.write_q, u_dut.u_reads.read_q, fill, u_dut.awaited
  );
  argot_rule lemma_holder (live_i && u_dut.holder_q != '0, u_dut.holder_q == 1 << u_dut.index_q);
  argot_rule lemma_beat (live_i, u_dut.beat_q == memory.written_q + 1);
  argot_rule lemma_burst (
      live_i && memory.written_q != '0, memory_write_o && memory.written_q < memory_burstcount_o
  );
  argot_rule lemma_head (
      live_i,
      u_dut.awaited ? {u_dut.reader, u_dut.beats} == {readers[0], beats[0]}
          && u_dut.answered_q < u_dut.beats : u_dut.answered_q == '0
  );
  argot_rule lemma_answer (live_i, u_dut.answer_q == answer_q && (u_dut.awaited || !answer_q));
endmodule

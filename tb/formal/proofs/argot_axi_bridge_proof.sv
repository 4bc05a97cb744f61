// argot_axi_bridge keeps AXI's rules, and Avalon's order between reads and writes. Bursts have one or
// two beats, and start at address 0 or just before the end of a page in the upper half of memory.
module argot_axi_bridge_proof
  import argot_axi_pkg::*;
  import argot_memory_pkg::*;
  import argot_shell_pkg::*;
#(
    parameter int Reads  = 2,
    parameter int Writes = 4
) (
    input logic rst_ni,
    input logic high_i, long_i, read_i, write_i, data_i,
    input logic awready_i, wready_i, bvalid_i, arready_i, rlast_i, rvalid_i
);
  localparam logic [AddressWidth-1:0] High = 40'h80_0000_0F80;

  wire clk_i = 1'b1;
  logic live_i, second_q;  // the next beat is a burst's second
  logic [$clog2(Writes)+1:0] addressed;
  memory_request_t avalon_i;
  memory_response_t avalon_o;
  axi_wide_request_t axi_o;
  axi_wide_response_t axi_i;

  always_comb begin
    {avalon_i, axi_i} = '0;
    avalon_i.address = high_i ? High : '0;
    avalon_i.burstcount = long_i ? 2 : 1;
    avalon_i.read = read_i && !write_i && !second_q;
    avalon_i.write = write_i;
    avalon_i.writedata[0] = data_i;
    {axi_i.awready, axi_i.wready, axi_i.bvalid} = {awready_i, wready_i, bvalid_i};
    {axi_i.arready, axi_i.rlast, axi_i.rvalid} = {arready_i, rlast_i, rvalid_i};
  end

  always_ff @(posedge clk_i) begin
    if (write_i && !avalon_o.waitrequest) second_q <= !second_q && long_i;
    if (!rst_ni) second_q <= 1'b0;
  end

  argot_first_reset u_reset (.live_o(live_i), .*);
  argot_axi_bridge #(.Reads(Reads), .Writes(Writes)) u_dut (.error_o(), .*);

  // The memory would accept more bursts than the bridge ever sends.
  argot_axi_write_rules #(.DataWidth(8), .BeatBytes(64), .Outstanding(2 * Writes)) writes (
      clk_i, rst_ni, live_i,
      axi_o.awaddr, axi_o.awlen, axi_o.awvalid, awready_i,
      axi_o.wdata[7:0], axi_o.wstrb[0], axi_o.wlast, axi_o.wvalid, wready_i,
      2'b00, bvalid_i, axi_o.bready,
      addressed, ,
  );
  argot_axi_read_rules #(.DataWidth(8), .BeatBytes(64), .Outstanding(2 * Reads)) reads (
      clk_i, rst_ni, live_i,
      axi_o.araddr, axi_o.arlen, axi_o.arvalid, arready_i,
      8'h00, 2'b00, rlast_i, rvalid_i, axi_o.rready,
      ,
  );

  // The order is checked from where the commands leave the input FIFO, which keeps them in order.
  // Reads are numbered there, and the solver chooses one number to watch, which stands for all.
  typedef logic [$clog2(Reads):0] number_t;
  typedef logic [$clog2(Reads)-1:0] slot_t;
  number_t taken_q, sent_q, ended_q, watched_q, open, unsent;
  logic [$bits(addressed)-1:0] writes_ahead_q;
  logic high_q, responds, watched_open;

  assign responds = bvalid_i && axi_o.bready;
  assign open = taken_q - ended_q;
  assign unsent = taken_q - sent_q;
  assign watched_open = live_i && number_t'(watched_q - ended_q) < open;

  always_ff @(posedge clk_i) begin
    watched_q <= watched_q;
    taken_q <= rst_ni ? taken_q + u_dut.take_read : '0;
    sent_q <= rst_ni ? sent_q + (axi_o.arvalid && arready_i) : '0;
    ended_q <= rst_ni ? ended_q + (rvalid_i && rlast_i) : '0;
    if (writes_ahead_q != '0) writes_ahead_q <= writes_ahead_q - responds;
    if (u_dut.take_read && taken_q == watched_q) begin
      high_q <= u_dut.head.address[AddressWidth-1];
      writes_ahead_q <= addressed - responds;
    end
  end

  argot_rule reads_wait_for_writes (
      live_i && axi_o.arvalid && sent_q == watched_q, writes_ahead_q == '0
  );
  argot_rule writes_wait_for_reads (
      watched_open && axi_o.awvalid, axi_o.awaddr[AddressWidth-1] != high_q
  );

  always_comb both_at_once : cover (live_i && axi_o.awvalid && axi_o.arvalid);

  // Lemmas. `AT is the word at some place in one of the FIFOs, counted from the oldest.
  `define FIFO(name, fifo, depth) \
    argot_fifo_lemmas #(depth) name (live_i, fifo.write_q, fifo.read_q, fifo.fill_o, fifo.out_valid_o);
  `define AT(fifo, depth, place) (place == 0 && fifo.out_valid_o ? fifo.out_data_o \
      : fifo.words_q[$clog2(depth)'(fifo.read_q+place-fifo.out_valid_o)])
  `FIFO(lemma_commands, u_dut.u_commands, 4)
  `FIFO(lemma_reads, u_dut.u_reads, Reads)
  `FIFO(lemma_writes, u_dut.u_writes, Writes)

  logic [4:0] second;  // the command at this place is a burst's second beat
  assign second[0] = u_dut.left_q != '0;

  for (genvar i = 0; i < 4; i++) begin : g_command
    memory_request_t command;
    logic filled;

    assign command = `AT(u_dut.u_commands, 4, i);
    assign filled = i < u_dut.u_commands.fill_o;
    assign second[i+1] = filled ? command.write && !second[i] && command.burstcount == 2 : second[i];

    argot_rule lemma_command (
        live_i && filled,
        (command.address == '0 || command.address == High) && command.burstcount inside {1, 2}
            && command.read != command.write && (command.write || !second[i])
    );
  end
  argot_rule lemma_second (live_i, second[4] == second_q && u_dut.left_q <= 1);

  argot_rule lemma_numbers (
      live_i,
      {u_dut.queued_q, u_dut.sent_q} == {taken_q, sent_q} && open <= Reads
          && u_dut.answered_q == slot_t'(ended_q) && reads.owed_o + unsent + 0 == open
          && u_dut.u_reads.fill_o == unsent
  );
  argot_rule lemma_offer (live_i && u_dut.read_valid, axi_o.araddr[11:6] + axi_o.arlen < 64);

  for (genvar i = 0; i < Reads; i++) begin : g_read
    logic [AddressWidth-1:0] address;
    logic [7:0] length;
    logic stored;

    assign {address, length} = u_dut.u_reads.words_q[i];
    assign stored = slot_t'(i - u_dut.u_reads.read_q) < unsent - u_dut.read_valid;

    argot_rule lemma_read (live_i && stored, address[11:6] + length < 64);
    argot_rule lemma_open (live_i, u_dut.open_slots[i] == (slot_t'(i - ended_q) < open));
    argot_rule lemma_block (
        watched_open && slot_t'(watched_q) == i,
        u_dut.g_slot[i].block_q == (high_q ? High : '0) >> BeatOffsetWidth + $clog2(MaxBurst)
    );
  end

  // An unanswered write is kept as a count of the unsent reads that came before it. These counts rise
  // through the FIFO, which is shown on its head and on any two slots of its RAM.
  logic [$clog2(Writes):0] writing, latest;
  number_t head_earlier, watched_earlier;
  logic watched_unsent, begun, offered, head_fits;

  assign writing = u_dut.u_writes.fill_o;
  assign offered = u_dut.write_unanswered;
  assign head_earlier = u_dut.first_held - sent_q;
  assign watched_earlier = watched_q - sent_q;
  assign watched_unsent = live_i && watched_earlier < unsent;
  assign head_fits = head_earlier <= unsent &&
      (!reads.ar_channel.g_handshake.stalled_q || head_earlier != '0) &&
      (!watched_unsent || writes_ahead_q == '0 || head_earlier <= watched_earlier);

  argot_rule lemma_head (live_i && offered, head_fits);
  argot_rule #(1) other_heads (live_i && offered && g_write[0].other && g_write[1].other, head_fits);
  argot_rule lemma_few_ahead (watched_unsent, writes_ahead_q <= writing);

  for (genvar own = 0; own < 2; own++) begin : g_write
    logic [$clog2(Writes)-1:0] slot_q, place;
    number_t word, earlier;
    logic other, stored, follows_head;

    always_ff @(posedge clk_i) slot_q <= slot_q;

    argot_watched_slot #($bits(word), $bits(slot_q)) u_slot (
        clk_i, slot_q, u_dut.u_writes.push, u_dut.u_writes.write_q, u_dut.u_writes.in_data_i,
        u_dut.u_writes.fetch, u_dut.u_writes.read_q, u_dut.u_writes.out_data_o, word, other
    );

    assign place = slot_q - u_dut.u_writes.read_q;
    assign stored = live_i && place + offered + 0 < writing;
    assign earlier = word - sent_q;
    assign follows_head = offered ? earlier >= head_earlier : earlier == unsent;

    argot_rule lemma_slot (stored, earlier <= unsent && follows_head);
    argot_rule #(1) after_other_heads (stored && g_write[1-own].other, follows_head);
    argot_rule lemma_order (stored && g_write[1-own].place < place, g_write[1-own].earlier <= earlier);
    argot_rule lemma_ahead (
        watched_unsent && place + offered + 0 < writes_ahead_q, earlier <= watched_earlier
    );
  end

  // The write under way, of which the memory may have accepted the address or the first beat.
  assign begun = u_dut.address_sent_q || u_dut.data_sent_q;
  assign latest = writing - second[0];

  argot_rule lemma_begun (
      live_i && begun, u_dut.writes && u_dut.first && u_dut.address_sent_q != u_dut.data_sent_q
  );
  argot_rule lemma_counts (
      live_i,
      addressed == writing + u_dut.address_sent_q + 0
          && writes.written_o + second[0] + 0 == writing + (u_dut.data_sent_q && axi_o.wlast)
          && writes.beat_o == (second[0] || u_dut.data_sent_q && !axi_o.wlast)
  );
  argot_rule lemma_length (
      live_i && (second[0] || u_dut.address_sent_q || u_dut.data_sent_q && axi_o.wlast),
      writes.lengths_q[latest] == (second[0] ? 1 : axi_o.awlen)
  );
endmodule

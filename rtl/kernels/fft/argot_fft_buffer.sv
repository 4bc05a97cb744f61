// A ring of blocks of points. Each block is written in one order, and then read in another.
//
// Order:    each side counts its pairs round the ring, and shows that count as its position. From it
//           the parent works out the index of the pair's first point, which must lie in the same
//           block. The second point lies `gap` further, where gap is one bit that the index lacks.
//           A gap is read in the cycle after its index.
// Banks:    the parity of a point's index selects one of two RAMs. The indices of a pair differ in
//           one bit, so they never meet in one RAM, whatever the order.
// Flow:     the parent reserves each pair while room_o is high, and writes it then or at any later
//           time. It reads while readable_o is high. Both fall only at the end of a block.
// Latency:  a block is readable in the cycle after its last write. A read takes BufferLatency cycles.
// Size:     block_mask_i may change while the ring is empty, if the position starts a block of the
//           new size.
// Reset:    synchronous. It empties the ring, and sets both positions to zero.
module argot_fft_buffer
  import argot_fft_pkg::*;
#(
    parameter int LogPairs = 4  // the ring holds 2**LogPairs pairs
) (
    input logic clk_i,
    input logic rst_ni,

    input logic [LogPairs-1:0] block_mask_i,  // the pairs in a block, less one

    output logic room_o,
    input  logic reserve_i,

    output logic  [LogPairs-1:0] write_position_o,
    input  logic  [  LogPairs:0] write_index_i,
    input  logic  [  LogPairs:0] write_gap_i,
    input  pair_t                write_data_i,
    input  logic                 write_i,

    output logic                 readable_o,
    output logic  [LogPairs-1:0] read_position_o,
    input  logic  [  LogPairs:0] read_index_i,
    input  logic  [  LogPairs:0] read_gap_i,
    input  logic                 read_i,
    output pair_t                read_data_o,
    output logic                 read_valid_o
);
  typedef logic [LogPairs:0] index_t;

  // The counts have one more bit than a position, to tell a full ring from an empty one.
  logic [LogPairs:0] reserved_q, written_q, read_q, block_bits;

  assign block_bits = {1'b1, ~block_mask_i};
  assign room_o = ((reserved_q ^ read_q) & block_bits) != {1'b1, LogPairs'(0)};
  assign readable_o = ((written_q ^ read_q) & block_bits) != '0;
  assign write_position_o = written_q[LogPairs-1:0];
  assign read_position_o = read_q[LogPairs-1:0];

  logic [2:1] writes_q;  // write_i and read_i, so many cycles ago
  logic [BufferLatency:1] reads_q;

  assign read_valid_o = reads_q[BufferLatency];

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {reserved_q, written_q, read_q} <= '0;
      {writes_q, reads_q} <= '0;
    end else begin
      if (reserve_i) reserved_q <= reserved_q + 1'b1;
      if (write_i) written_q <= written_q + 1'b1;
      if (read_i) read_q <= read_q + 1'b1;
      writes_q <= {writes_q[1], write_i};
      reads_q <= {reads_q[BufferLatency-1:1], read_i};
    end
  end

  // Cycle 1 holds the indices, and cycle 2 sends each point to its bank. Writes and reads take the
  // same time to reach the RAMs, so they keep their order.
  index_t write_index_1q, read_index_1q;
  pair_t write_data_1q;
  logic [PairWidth-1:0] stored;
  pair_t stored_4q;
  logic [4:2] crossed_q;  // the first point of a read is in bank 1

  always_ff @(posedge clk_i) begin
    write_index_1q <= write_index_i;
    write_data_1q <= write_data_i;
    read_index_1q <= read_index_i;
    crossed_q <= {crossed_q[3:2], ^read_index_1q};
    stored_4q <= stored;
    read_data_o <= crossed_q[4] ? {stored_4q.first, stored_4q.second} : stored_4q;
  end

  for (genvar bank = 0; bank < 2; bank++) begin : g_bank
    // Given the bank, an index's lowest bit follows from the others. So those are the address.
    logic [LogPairs-1:0] write_address_2q, read_address_2q;
    logic writes_first, reads_first;
    point_t point_2q;

    assign writes_first = ^write_index_1q == 1'(bank);
    assign reads_first  = ^read_index_1q == 1'(bank);

    always_ff @(posedge clk_i) begin
      write_address_2q <= LogPairs'((write_index_1q | (writes_first ? '0 : write_gap_i)) >> 1);
      read_address_2q <= LogPairs'((read_index_1q | (reads_first ? '0 : read_gap_i)) >> 1);
      point_2q <= writes_first ? write_data_1q.first : write_data_1q.second;
    end

    argot_ram #(
        .Width(PointWidth),
        .AddressWidth(LogPairs)
    ) u_ram (
        .clk_i,
        .write_i(writes_q[2]),
        .write_address_i(write_address_2q),
        .write_data_i(point_2q),
        .read_i(reads_q[2]),
        .read_address_i(read_address_2q),
        .read_data_o(stored[bank*PointWidth+:PointWidth])
    );
  end
endmodule
